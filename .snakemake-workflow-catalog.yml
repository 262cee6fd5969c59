usage:
  mandatory-flags:
    desc: Install heldout first. This flag lets its jobs share the loaded libraries.
    flags: --force-use-threads
  software-stack-deployment:
    conda: false
  report: true
