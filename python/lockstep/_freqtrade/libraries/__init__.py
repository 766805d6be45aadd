"""Stand-ins for the libraries of indicators that freqtrade strategies import.

Each is an adapter over lockstep.ta, and keeps its original's names, defaults and quirks.
"""
