"""Writes a traced strategy as C++."""
