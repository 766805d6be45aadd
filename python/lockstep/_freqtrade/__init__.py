"""Traces a freqtrade strategy. Stand-ins answer for freqtrade, pandas and the other libraries."""
