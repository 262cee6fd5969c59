rule figures:
    """A share of the figures, as SVG, PDF and CSV."""
    input:
        development=study.planned(rules.partition.output.development),
        assignment=study.planned(rules.partition.output.assignment),
        characteristics=study.planned(rules.partition.output.characteristics),
        checks=study.planned(rules.check.output.checks),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
        estimates=study.planned(rules.bootstrap.output.estimates),
        verdicts=study.planned(rules.conclude.output.verdicts),
        looks=study.planned(rules.conclude.output.looks),
        provenance=study.planned(rules.conclude.output.provenance),
        findings=study.planned(rules.combine.output.findings),
        replications=study.planned(rules.replicate.output.findings),
    output:
        manifest=WORK / "figures/{key}/manifest.json",
        figures=WORK / "figures/{key}/figures.txt",
    log:
        LOGS / "figures-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule report:
    """The whole study on one offline page."""
    input:
        development=study.planned(rules.partition.output.development),
        assignment=study.planned(rules.partition.output.assignment),
        characteristics=study.planned(rules.partition.output.characteristics),
        checks=study.planned(rules.check.output.checks),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
        estimates=study.planned(rules.bootstrap.output.estimates),
        verdicts=study.planned(rules.conclude.output.verdicts),
        looks=study.planned(rules.conclude.output.looks),
        provenance=study.planned(rules.conclude.output.provenance),
        findings=study.planned(rules.combine.output.findings),
        replications=study.planned(rules.replicate.output.findings),
        figures=study.planned(rules.figures.output.figures),
    output:
        manifest=WORK / "report/{key}/manifest.json",
        page=report(WORK / "report/{key}/public/report.html", category="Report"),
    log:
        LOGS / "report-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)
