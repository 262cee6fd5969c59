# Snakemake reads this with no flags. To use fewer cores: snakemake --cores 2
__use_yte__: true
__definitions__:
  - from heldout.engine.profile import site_sets

# Your site's --profile wins over these.
?if not site_sets("cores", "jobs"):
  cores: all
?if not site_sets("scheduler"):
  scheduler: greedy

# Jobs are handed to a process that has the libraries loaded.
force-use-threads: true

# After a crash the same command goes on. heldout holds a lock that needs no unlocking.
rerun-incomplete: true
nolock: true
