# The study's settings are in config/config.yaml, and its rules come with heldout.
# Add your own below: one that makes the table, or any that read from results/.
import heldout


include: heldout.SNAKEFILE


rule all:
    input:
        rules.publish.output,
