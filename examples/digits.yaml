# The 8 x 8 handwritten digits that scikit-learn ships, by softmax regression.
data:
  dataset: digits
selection: {method: holdout, metric: accuracy}
algorithms:
  softmax: {preset: logistic, grid: {C: [0.001, 0.01, 0.1, 1, 10, 100]}}
analyses: [learning_curve, importance]
