"""Measures how often the verdict approves markets whose edge is known."""
