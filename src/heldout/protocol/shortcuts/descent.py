"""Every number of epochs of stochastic gradient descent from one run."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context

from heldout.protocol.fitting.algorithm import Setting
from heldout.protocol.fitting.minibatch import in_batches, train
from heldout.protocol.fitting.problem import Problem, classified, read
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

LARGEST_SEED = 2**31 - 1
BLOCK_CELLS = 500_000


def epochs(
    cls: Any, family: list[Setting], problem: Problem, new: Array, needs: str
) -> list[Predictions]:
    """A run can be resumed only if the weights and the step count are all of its state."""
    params, stops = family[0], sorted({setting["max_iter"] for setting in family})
    stateful = params["penalty"] not in ("l2", None) or params["learning_rate"] == "adaptive"
    unusual = params["average"] or params["early_stopping"] or params.get("class_weight")
    if len(stops) < 2 or unusual:
        return []
    if in_batches(cls, params):
        models = train(cls, params | {"max_iter": stops[-1]}, problem)
        kept = {
            m.n_iter_: read(m, new, problem.target, needs) for m in models if m.n_iter_ in stops
        }
        return [kept[setting["max_iter"]] for setting in family]
    answers = {}
    if params["tol"] is not None:
        # Every limit beyond the epoch at which the run stops by itself gives the same model.
        model = cls(**params | {"max_iter": stops[-1]}).fit(problem.x, problem.y)
        last = read(model, new, problem.target, needs)
        answers = {stop: last for stop in stops if stop >= model.n_iter_}
        stops = [stop for stop in stops if stop < model.n_iter_]
        if stateful or problem.target.task == "multiclass":
            # Each class stops in its own time, which resuming cannot know.
            for stop in stops:
                model = cls(**params | {"max_iter": stop}).fit(problem.x, problem.y)
                answers[stop] = read(model, new, problem.target, needs)
            stops = []
    elif stateful:
        return []
    if stops:
        runs = [
            _run(cls, params, *pair, problem.x, new, stops) for pair in _targets(params, problem)
        ]
        for stop, margins in zip(stops, zip(*runs, strict=True), strict=True):
            answers[stop] = _predictions(np.column_stack(margins), params["loss"], problem)
    return [answers[setting["max_iter"]] for setting in family]


def _targets(params: Setting, problem: Problem) -> list[tuple[Array, int]]:
    """The target and the shuffling seed of each run, drawn as scikit-learn draws them."""
    rng = np.random.RandomState(params["random_state"])
    if problem.target.task == "regression":
        return [(problem.y, rng.randint(LARGEST_SEED))]
    classes, streams = problem.classes, [rng]
    if len(classes) > 2:
        streams = [np.random.RandomState(s) for s in rng.randint(LARGEST_SEED, size=len(classes))]
    # The first draw of each stream goes to the data set's own sampler.
    seeds = [
        (stream.randint(1, LARGEST_SEED), stream.randint(LARGEST_SEED))[1] for stream in streams
    ]
    cases = classes[-len(seeds) :]
    return [((problem.y == case).astype(int), s) for case, s in zip(cases, seeds, strict=True)]


def _run(
    cls: Any, params: Setting, y: Array, seed: int, x: Array, new: Array, stops: list[int]
) -> Iterator[Array]:
    """Margins after each stop. Several epochs go to `partial_fit` as one long list of rows."""
    model = cls(**params | {"shuffle": False, "tol": None})
    classes = {"classes": np.arange(2)} if hasattr(model, "decision_function") else {}
    order, done = np.arange(len(np.asarray_chkfinite(x))), 0
    shuffle = _shuffle(len(x), seed) if params["shuffle"] else order
    for stop in stops:
        while done < stop:
            count = min(stop - done, max(1, BLOCK_CELLS // x.size))
            rows = np.concatenate([order := order[shuffle] for _ in range(count)])
            with config_context(assume_finite=True, skip_parameter_validation=True):
                model.partial_fit(x.take(rows, axis=0), y[rows], **classes)
            done += count
        yield new @ model.coef_.ravel() + model.intercept_


def _shuffle(count: int, seed: int) -> Array:
    """The permutation that scikit-learn applies before each epoch: Fisher-Yates on xorshift32."""
    order, state = list(range(count)), int(seed) or 1
    for i in range(count - 1):
        state ^= (state << 13) & 0xFFFFFFFF
        state ^= state >> 17
        state ^= (state << 5) & 0xFFFFFFFF
        j = i + (state & LARGEST_SEED) % (count - i)
        order[i], order[j] = order[j], order[i]
    return np.array(order)


def _predictions(margins: Array, loss: str, problem: Problem) -> Predictions:
    if problem.target.task == "regression":
        return Predictions(margins[:, 0])
    margins = margins[:, 0] if margins.shape[1] == 1 else margins
    raw = classified(margins, problem.classes, problem.target, False)
    if loss not in ("log_loss", "modified_huber"):
        return raw
    scores = expit(margins) if loss == "log_loss" else (np.clip(margins, -1, 1) + 1) / 2
    if scores.ndim > 1:
        scores[scores.sum(axis=1) == 0] = 1
        scores /= scores.sum(axis=1, keepdims=True)
    return Predictions(
        raw.predicted, classified(scores, problem.classes, problem.target, True).scores, True
    )
