# Snakemake owns the graph and knows what is stale, so DVC has one stage that always calls it.
stages:
  study:
    cmd: heldout run
    always_changed: true
    deps:
      - data
    params:
      - config/config.yaml:
    outs:
      - results/store:
          persist: true
      - results/tables:
          persist: true
      - results/figures:
          persist: true
      - results/replications:
          persist: true
      - results/report.html:
          persist: true
      - results/model.joblib:
          persist: true
      - results/summary.json:
          persist: true
          cache: false
      - results/provenance.json:
          persist: true
          cache: false
    metrics:
      - results/metrics.json:
          persist: true
          cache: false
    plots:
      - results/plots/scores.csv:
          persist: true
          cache: false
          template: bar_horizontal
          x: score
          y: algorithm
