"""LightGBM, XGBoost and CatBoost. The longest fit predicts for every number of rounds."""

from collections.abc import Callable
from functools import partial
from typing import Any

from heldout.learners.algorithm import Setting
from heldout.learners.learner import DataShape, Grid, Learner, Shortcut, TrainingData
from heldout.stats.predictions import Predictions

ROUNDS = [10, 25, 50, 100, 200]
WIDE = 1000
# With any of these, a short fit may not be the start of a long one.
OTHER_SCHEDULES = ("num_iter", "num_tree", "num_round", "num_boost", "n_iter", "nround", "max_iter")


def _read_rounds(
    first: Callable[[int], Setting], models: list[Any], train: TrainingData, new: Any
) -> list[Predictions]:
    """`first` gives the options with which a model predicts from its first rounds."""
    given = {k: v for k, v in models[0].get_params().items() if v is not None}
    rounds = [model.get_params().get("n_estimators") for model in models]
    unusual = any(key.startswith(OTHER_SCHEDULES) or "early_stop" in key for key in given)
    modes = {"dart", "rf", "gblinear"} & {str(value) for value in given.values()}
    if unusual or modes or None in rounds or "learning_rate" not in given:
        return []
    model, outputs = train.fit(models[rounds.index(max(rounds))]), train.outputs
    if not outputs.classes:
        return [Predictions(model.predict(new, **first(n)).astype(float)) for n in rounds]
    scores = (model.predict_proba(new, **first(n)) for n in rounds)
    return [outputs.from_scores(each, model.classes_, True) for each in scores]


def _rounds_shortcut(first: Callable[[int], Setting]) -> Shortcut:
    return Shortcut(partial(_read_rounds, first), ("n_estimators",))


def _seconds(leaves: float, params: Setting, s: DataShape) -> float:
    leaves = min(leaves, s.rows / (params.get("min_child_samples") or 5))
    tree = 3e-5 + leaves * (2e-6 + s.columns * 6e-7) + s.cells * 2e-9 + s.rows * 4e-8
    return float((params.get("n_estimators") or 100) * s.outputs * tree + s.cells * 5e-8)


def _grids(size: str, small: int, large: int, fixed: Setting) -> list[Grid]:
    """`size` is the parameter that limits a tree."""
    usual = {"n_estimators": ROUNDS, "learning_rate": [0.08], size: [small, large]} | fixed
    one = usual | {size: [large]}
    shorter = one | {"n_estimators": ROUNDS[:-1], "learning_rate": [0.12]}
    return [usual, one, shorter, shorter | {"n_estimators": ROUNDS[:-2], "learning_rate": [0.2]}]


def _slower(grid: Grid) -> Setting:
    assert isinstance(grid, dict)
    return grid | {"n_estimators": [50, 100, 200, 400, 800], "learning_rate": [0.03]}


def _lightgbm_grids(shape: DataShape) -> list[Grid]:
    fixed: Setting = {"min_child_samples": [max(3, min(20, shape.rows // 30))]}
    if shape.columns > WIDE:
        fixed |= {"max_bin": [15], "feature_fraction_bynode": [0.3]}
    return _grids("num_leaves", 4, 31, fixed)


def _xgboost_grids(shape: DataShape) -> list[Grid]:
    return _grids("max_depth", 2, 6, {"max_bin": [16]} if shape.columns > WIDE else {})


def _catboost_grids(shape: DataShape) -> list[Grid]:
    return _grids("depth", 3, 6, {"border_count": [15]} if shape.columns > WIDE else {})


LIGHTGBM = Learner(
    estimators={"classifier": "lightgbm.LGBMClassifier", "regressor": "lightgbm.LGBMRegressor"},
    params={
        "subsample": 0.8,
        "subsample_freq": 1,
        "colsample_bytree": 0.7,
        "reg_lambda": 1,
        "min_data_per_group": 10,
        # Otherwise it times both layouts, and the winner decides the order of its sums.
        "force_col_wise": True,
    },
    preprocess="native",
    grids=_lightgbm_grids,
    thorough=lambda shape: _slower(_lightgbm_grids(shape)[0]) | {"extra_trees": [False, True]},
    comfortable=5,
    capacity="n_estimators",
    seconds=lambda params, shape: _seconds(params.get("num_leaves") or 31, params, shape),
    cells=lambda params, shape: 31 * 2 * (params.get("max_bin") or 255) * shape.columns,
    shortcut=_rounds_shortcut(lambda rounds: {"num_iteration": rounds}),
)
XGBOOST = Learner(
    estimators={"classifier": "xgboost.XGBClassifier", "regressor": "xgboost.XGBRegressor"},
    params={"subsample": 0.8, "colsample_bytree": 0.7, "enable_categorical": True},
    preprocess="native",
    grids=_xgboost_grids,
    thorough=lambda shape: _slower(_xgboost_grids(shape)[0]),
    capacity="n_estimators",
    seconds=lambda params, shape: _seconds(2 ** (params.get("max_depth") or 6), params, shape),
    cells=lambda _, shape: 64 * 512 * shape.columns,
    shortcut=_rounds_shortcut(lambda rounds: {"iteration_range": (0, rounds)}),
)
CATBOOST = Learner(
    estimators={
        "classifier": "catboost.CatBoostClassifier",
        "regressor": "catboost.CatBoostRegressor",
    },
    preprocess="none",
    grids=_catboost_grids,
    thorough=lambda shape: _slower(_catboost_grids(shape)[0]),
    capacity="n_estimators",
    seconds=lambda params, shape: 3 * _seconds(2 ** (params.get("depth") or 6), params, shape),
    cells=lambda _, shape: 64 * 512 * shape.columns,
    shortcut=_rounds_shortcut(lambda rounds: {"ntree_end": rounds}),
)
