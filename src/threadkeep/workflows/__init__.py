"""Workflows: clients of the doors that keep one conversation for each key, chat or thread."""
