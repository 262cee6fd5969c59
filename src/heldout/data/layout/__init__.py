"""Where the samples lie in what a reader returns, and how two files are paired."""
