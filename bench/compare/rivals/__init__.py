"""One module a rival. Each has `prepare`, a `workload.Prepare`, and runs in its own process."""
