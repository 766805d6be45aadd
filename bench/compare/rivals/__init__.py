"""One module for each rival. Each defines a `workload.Prepare`, and runs in its own process."""
