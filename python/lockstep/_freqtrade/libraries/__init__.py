"""Stand-ins for the libraries of indicators that freqtrade strategies import.

Each is an adapter over lockstep.ta, and keeps the names, the defaults and the quirks of its original.
"""
