"""What a user would put in a study's own file. `test_extensions` runs studies with it."""

from dataclasses import replace

import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler

from heldout.analyses import Analysis, Findings
from heldout.data.columns import ColumnKind, as_text, by_label, parse_cells
from heldout.learners import Learner
from heldout.stats.metric import Metric
from heldout.stats.statistic import Mean
from heldout.tasks.regression import REGRESSION

GRADES = ("mild", "moderate", "severe")


class Median(DummyRegressor):
    def __init__(self):
        super().__init__(strategy="median")


def encode_grades(columns, target, config):
    (column,) = columns
    return by_label(column, [GRADES.index(label) for label in column.labels])[:, None]


def right_grade(truth, predicted):
    return Mean(np.abs(truth - predicted) < 0.5, lambda: (0, 1))


GRADED = replace(
    REGRESSION,
    label="ordered grades",
    encode=encode_grades,
    metrics=lambda target: [Metric("right_grade", "Right grade", True, "labels", right_grade)],
    default_metric="right_grade",
    learners=("tree", f"{__name__}.LEAST_SQUARES"),
    baseline=f"{__name__}.Median",
    baseline_predicts="median",
    strata=lambda y: y.astype(int),
    stratified_by="grade",
)


def seconds(text):
    minutes, colon, rest = text.partition(":")
    return 60 * int(minutes) + int(rest) if colon else None


DURATION = ColumnKind(
    adjective="duration",
    read=lambda column, config: parse_cells(column, seconds, config),
    transformer=lambda standardise: MinMaxScaler(),
    is_numeric=True,
)


def joined(frame):
    return frame.fillna("").agg(" ".join, axis=1)


BASES = ColumnKind(
    adjective="DNA",
    read=lambda column, config: as_text(column, config.missing),
    transformer=lambda standardise: make_pipeline(
        FunctionTransformer(joined), CountVectorizer(analyzer="char")
    ),
)

LEAST_SQUARES = Learner(
    estimators={"regressor": "sklearn.linear_model.Ridge"},
    grids=lambda shape: [{"alpha": [1e-6, 1e6]}],
)


def count_grades(context, tasks):
    counts = np.bincount(context.development.table.y.astype(int)).tolist()
    return [{"task": task, "counts": counts} for task in tasks]


def summarise_grades(context, records):
    counts = records[0]["counts"]
    table = [{"grade": grade, "rows": n} for grade, n in zip(GRADES, counts, strict=True)]
    return Findings(tables={"grades": table}, sentences=(f"{counts[2]} rows are severe.",))


GRADE_COUNTS = Analysis(compute=count_grades, summarise=summarise_grades)
