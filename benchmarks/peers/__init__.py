"""Threadkeep beside other frameworks, on one turn that they all do alike. Run `make bench`."""
