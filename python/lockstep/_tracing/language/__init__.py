"""Runs Python code on traced values."""
