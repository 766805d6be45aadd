"""Holds Lockstep against freqtrade itself, on a folder of freqtrade strategies."""
