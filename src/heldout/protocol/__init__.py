"""The protocol in memory. Nothing here knows files, Snakemake or DVC."""
