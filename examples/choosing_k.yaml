# How many neighbours? `heldout run` shows what the training rows would choose;
# `heldout simulate` races one holdout against cross-validation on the same samples.
data:
  generator: gaussian
  rows: 400
  params: {features: 2, separation: 1.5}
selection: {method: cv, metric: accuracy}
algorithms:
  knn: {grid: {n_neighbors: [1, 3, 5, 9, 15, 25, 45]}}
analyses: [learning_curve, sensitivity]
simulation:
  sizes: [100, 400]
  goal: true_score
  protocols:
    holdout: {selection: {method: holdout}}
    cv: {selection: {method: cv}}
