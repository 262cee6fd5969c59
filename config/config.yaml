# The example study: is a breast tumour malignant, from 30 measures of its cell nuclei?
# The data (Wolberg, Street and Mangasarian) come with scikit-learn. Every key: docs/config.md
seed: 1

data:
  dataset: breast_cancer
  positive: malignant

partition: {holdout: 0.2, test: 0.2}

selection:
  method: holdout # left out: cv, until the table is large; nested tests on every row in turn
  metric: auroc

inference: {level: 0.95, resamples: 2000}
