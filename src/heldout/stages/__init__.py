"""One thin module per rule. Each has `run(job, out)`, which reads, calls and writes into `out`."""
