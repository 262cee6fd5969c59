rule collect:
    """A file, a bundled data set or a generator, as one typed table."""
    output:
        "work/collect-{key}/manifest.json",
        "work/collect-{key}/table.npz",
    log:
        "work/logs/collect-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule partition:
    """Train and holdout rows in one file, test rows in another."""
    input:
        unpack(study.inputs),
    output:
        "work/partition-{key}/manifest.json",
        "work/partition-{key}/development.npz",
        "work/partition-{key}/test.npz",
        "work/partition-{key}/assignment.npz",
        "work/partition-{key}/characteristics.npz",
    log:
        "work/logs/partition-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule check:
    """Look for leaks and other trouble, outside the test rows."""
    input:
        unpack(study.inputs),
    output:
        "work/check-{key}/manifest.json",
        "work/check-{key}/checks.npz",
    log:
        "work/logs/check-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule sweep:
    """Score one shard of an algorithm's settings."""
    input:
        unpack(study.inputs),
    output:
        "work/sweep-{key}/manifest.json",
        "work/sweep-{key}/trials.npz",
    log:
        "work/logs/sweep-{key}.log",
    priority: study.priority
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule select:
    """The best setting of each algorithm, and the chosen model."""
    input:
        unpack(study.inputs),
    output:
        "work/select-{key}/manifest.json",
        "work/select-{key}/selection.npz",
    log:
        "work/logs/select-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule refit:
    """Fit one algorithm's best setting."""
    input:
        unpack(study.inputs),
    output:
        "work/refit-{key}/manifest.json",
        "work/refit-{key}/model.pkl.zst",
    log:
        "work/logs/refit-{key}.log",
    priority: study.priority
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule evaluate:
    """Record the look, then predict the test rows. No other rule reads them."""
    input:
        unpack(study.inputs),
    output:
        "work/evaluate-{key}/manifest.json",
        "work/evaluate-{key}/evaluations.npz",
        "work/evaluate-{key}/look.json",
    log:
        "work/logs/evaluate-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule bootstrap:
    """Intervals and paired tests."""
    input:
        unpack(study.inputs),
    output:
        "work/bootstrap-{key}/manifest.json",
        "work/bootstrap-{key}/estimates.npz",
    log:
        "work/logs/bootstrap-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule conclude:
    """Verdicts, corrected for every look in the ledger."""
    input:
        unpack(study.inputs),
    output:
        "work/conclude-{key}/manifest.json",
        "work/conclude-{key}/verdicts.npz",
        "work/conclude-{key}/looks.npz",
        "work/conclude-{key}/public/provenance.json",
    log:
        "work/logs/conclude-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)
