"""One fit, from a table's rows to decisions. Sweeps and final models share all of it."""
