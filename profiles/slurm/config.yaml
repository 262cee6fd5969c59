# snakemake --profile profiles/slurm
executor: slurm
jobs: 100

# A job that is killed is tried again with twice the memory.
retries: 2
latency-wait: 60

default-resources:
  runtime: 240 # minutes
  # slurm_account: my_account
  # slurm_partition: my_partition
