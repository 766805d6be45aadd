"""Turns a strategy in Python into a C++ strategy header. It needs only the standard library.

The strategy is run once, on values that stand for any candle. docs/development/python.md has the
map of these modules.
"""
