"""Between the Snakefile and the stages: plan the jobs, freeze them, and run each in a worker."""
