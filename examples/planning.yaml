# How many rows does a study need? Run `heldout simulate` before collecting any.
# Classes one standard deviation apart allow an AUROC of 0.76 at best.
data:
  generator: gaussian
  params: {features: 5, separation: 1}
selection: {method: holdout}
algorithms:
  logistic: {}
  knn: {}
simulation:
  sizes: [100, 200, 400]
  replicates: 200
