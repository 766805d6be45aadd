"""Times Lockstep beside numba loops, vectorbt and freqtrade. Run it with scripts/bench.sh."""
