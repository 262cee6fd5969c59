rule analyse:
    """One batch of an analysis or of the simulation."""
    input:
        development=study.planned(rules.partition.output.development),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
        estimates=study.planned(rules.bootstrap.output.estimates),
    output:
        manifest=WORK / "analyse/{analysis}/{key}/manifest.json",
        records=WORK / "analyse/{analysis}/{key}/records.npz",
    log:
        LOGS / "analyse-{analysis}-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule combine:
    """An analysis's batches as tables and sentences."""
    input:
        development=study.planned(rules.partition.output.development),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
        estimates=study.planned(rules.bootstrap.output.estimates),
        records=study.planned(rules.analyse.output.records),
    output:
        manifest=WORK / "combine/{analysis}/{key}/manifest.json",
        findings=WORK / "combine/{analysis}/{key}/findings.npz",
    log:
        LOGS / "combine-{analysis}-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule replicate:
    """The frozen models and the protocol on a file of new data."""
    input:
        development=study.planned(rules.partition.output.development),
        assignment=study.planned(rules.partition.output.assignment),
        models=study.planned(rules.refit.output.model),
        selection=study.planned(rules.evaluate.output.selection),
        estimates=study.planned(rules.bootstrap.output.estimates),
        verdicts=study.planned(rules.conclude.output.verdicts),
    output:
        manifest=WORK / "replicate/{key}/manifest.json",
        findings=WORK / "replicate/{key}/findings.npz",
    log:
        LOGS / "replicate-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)
