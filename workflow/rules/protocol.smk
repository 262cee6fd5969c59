rule collect:
    """A file, a bundled data set or a generator, as one typed table."""
    input:
        data=study.table,
    output:
        manifest=WORK / "collect/{key}/manifest.json",
        table=WORK / "collect/{key}/table.npz",
    log:
        LOGS / "collect-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule partition:
    """Train and holdout rows in one file, test rows in another."""
    input:
        table=study.planned(rules.collect.output.table),
    output:
        manifest=WORK / "partition/{key}/manifest.json",
        development=WORK / "partition/{key}/development.npz",
        test=WORK / "partition/{key}/test.npz",
        assignment=WORK / "partition/{key}/assignment.npz",
        characteristics=WORK / "partition/{key}/characteristics.npz",
    log:
        LOGS / "partition-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule check:
    """Look for leaks and other trouble, outside the test rows."""
    input:
        development=study.planned(rules.partition.output.development),
        assignment=study.planned(rules.partition.output.assignment),
    output:
        manifest=WORK / "check/{key}/manifest.json",
        checks=WORK / "check/{key}/checks.npz",
    log:
        LOGS / "check-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule sweep:
    """Score one shard of an algorithm's settings."""
    input:
        development=study.planned(rules.partition.output.development),
    output:
        manifest=WORK / "sweep/{algorithm}/{key}/manifest.json",
        trials=WORK / "sweep/{algorithm}/{key}/trials.npz",
    log:
        LOGS / "sweep-{algorithm}-{key}.log",
    priority: study.priority
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule ensemble:
    """Weight the other algorithms by their sweeps' held-out predictions."""
    input:
        development=study.planned(rules.partition.output.development),
        trials=study.planned(rules.sweep.output.trials),
    output:
        manifest=WORK / "ensemble/{algorithm}/{key}/manifest.json",
        tuned=WORK / "ensemble/{algorithm}/{key}/tuned.npz",
    log:
        LOGS / "ensemble-{algorithm}-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule refit:
    """Fit one algorithm's best setting, or join an ensemble's fitted members."""
    input:
        development=study.planned(rules.partition.output.development),
        trials=study.planned(rules.sweep.output.trials),
        tuned=study.planned(rules.ensemble.output.tuned),
        members=study.planned(str(WORK / "refit/{algorithm}/{key}/model.pkl.zst")),
    output:
        manifest=WORK / "refit/{algorithm}/{key}/manifest.json",
        model=WORK / "refit/{algorithm}/{key}/model.pkl.zst",
        failures=WORK / "refit/{algorithm}/{key}/failures.json",
    log:
        LOGS / "refit-{algorithm}-{key}.log",
    priority: study.priority
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule select:
    """Choose by the sweeps' scores, among the algorithms whose final fit has not failed."""
    input:
        development=study.planned(rules.partition.output.development),
        trials=study.planned(rules.sweep.output.trials),
        tuned=study.planned(rules.ensemble.output.tuned),
        failures=study.planned(rules.refit.output.failures),
    output:
        manifest=WORK / "select/{key}/manifest.json",
        selection=WORK / "select/{key}/selection.npz",
    log:
        LOGS / "select-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule evaluate:
    """Record the look, then predict the test rows. No earlier rule reads them."""
    input:
        test=study.planned(rules.partition.output.test),
        checks=study.planned(rules.check.output.checks),
        selection=study.planned(rules.select.output.selection),
        models=study.planned(rules.refit.output.model),
    output:
        manifest=WORK / "evaluate/{key}/manifest.json",
        evaluations=WORK / "evaluate/{key}/evaluations.npz",
        selection=WORK / "evaluate/{key}/selection.npz",
        look=WORK / "evaluate/{key}/look.json",
    log:
        LOGS / "evaluate-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule export:
    """Fit the chosen model again on every row, as a scikit-learn estimator. Nothing scores it."""
    input:
        table=study.planned(rules.collect.output.table),
        development=study.planned(rules.partition.output.development),
        selection=study.planned(rules.evaluate.output.selection),
        models=study.planned(rules.refit.output.model),
    output:
        manifest=WORK / "export/{key}/manifest.json",
        model=WORK / "export/{key}/public/model.joblib",
    log:
        LOGS / "export-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule bootstrap:
    """Intervals and paired tests."""
    input:
        checks=study.planned(rules.check.output.checks),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
    output:
        manifest=WORK / "bootstrap/{key}/manifest.json",
        estimates=WORK / "bootstrap/{key}/estimates.npz",
    log:
        LOGS / "bootstrap-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)


rule conclude:
    """Verdicts, corrected for every look in the ledger."""
    input:
        development=study.planned(rules.partition.output.development),
        assignment=study.planned(rules.partition.output.assignment),
        characteristics=study.planned(rules.partition.output.characteristics),
        checks=study.planned(rules.check.output.checks),
        selection=study.planned(rules.evaluate.output.selection),
        evaluations=study.planned(rules.evaluate.output.evaluations),
        estimates=study.planned(rules.bootstrap.output.estimates),
        look=study.planned(rules.evaluate.output.look),
    output:
        manifest=WORK / "conclude/{key}/manifest.json",
        verdicts=WORK / "conclude/{key}/verdicts.npz",
        looks=WORK / "conclude/{key}/looks.npz",
        provenance=WORK / "conclude/{key}/public/provenance.json",
    log:
        LOGS / "conclude-{key}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards)
