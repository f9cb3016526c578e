"""Routing quality and speed, beside semantic-router on the same encoder."""
