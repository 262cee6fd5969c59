# Will a patient's diabetes have worsened in a year?
data: {path: data/cohort.csv, target: worsened, positive: "yes"}
algorithms: [logistic, forest]

# For the rule `prepare`. heldout ignores it.
cohort: {min_age: 25, worse_from: 150}
