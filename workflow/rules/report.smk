rule figures:
    """A share of the figures, as SVG, PDF and CSV."""
    input:
        unpack(study.inputs),
    output:
        "work/figures-{key}/manifest.json",
        "work/figures-{key}/figures.txt",
    log:
        "work/logs/figures-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule report:
    """The whole study on one offline page."""
    input:
        unpack(study.inputs),
    output:
        "work/report-{key}/manifest.json",
        report("work/report-{key}/public/report.html", category="Report"),
    log:
        "work/logs/report-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)
