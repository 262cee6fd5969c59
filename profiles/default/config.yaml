# Snakemake reads this with no flags. To use fewer cores: snakemake --cores 2
cores: all
scheduler: greedy
max-jobs-per-timespan: 1000000/1s

# Jobs are handed to a worker that has the libraries loaded.
force-use-threads: true

# Fingerprints decide what is stale, and a job's folder appears whole or not at all.
rerun-triggers: mtime
ignore-incomplete: true

# heldout holds a lock that needs no unlocking after a crash.
nolock: true
