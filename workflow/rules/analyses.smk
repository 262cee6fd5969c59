rule analyse:
    """One batch of an analysis or of the simulation."""
    input:
        unpack(study.inputs),
    output:
        "work/analyse-{key}/manifest.json",
        "work/analyse-{key}/records.npz",
    log:
        "work/logs/analyse-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule combine:
    """An analysis's batches as tables and sentences."""
    input:
        unpack(study.inputs),
    output:
        "work/combine-{key}/manifest.json",
        "work/combine-{key}/findings.npz",
    log:
        "work/logs/combine-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)


rule replicate:
    """The frozen models and the protocol on a file of new data."""
    input:
        unpack(study.inputs),
    output:
        "work/replicate-{key}/manifest.json",
        "work/replicate-{key}/findings.npz",
    log:
        "work/logs/replicate-{key}.log",
    threads: 1
    resources:
        mem_mb=study.memory,
    run:
        study.execute(wildcards, threads)
