"""What a model's held-out predictions say about its probabilities and where to cut them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from heldout.stats import decisions
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions

# Standard deviations of the normal priors, which keep a fit to few rows near the identity.
LOG_SLOPE_SD, SCORE_LOG_SLOPE_SD, INTERCEPT_SD = 0.5, 2.0, 2.0
MAX_CELLS = 500_000
EXPECTED_METRICS = {"f1": decisions.f1, "mcc": decisions.mcc}
SUITED_METRICS = ("balanced_accuracy", *EXPECTED_METRICS)


@dataclass(frozen=True)
class Adjustment:
    """A logistic recalibration (Cox 1958), which keeps the order of the rows; then the cuts.

    Each column of scores has a slope, an intercept and a cut. Classes that are `exclusive` share
    one slope, and the one whose probability is largest beside its cut is predicted. `floor` is
    added to probabilities, so that 0 has a logarithm.
    """

    exclusive: bool = False
    slopes: tuple[float, ...] = ()
    intercepts: tuple[float, ...] = ()
    floor: float = 0.0
    cuts: tuple[float, ...] = ()

    def apply(self, predictions: Predictions) -> Predictions:
        if predictions.scores is None or not (self.slopes or self.cuts):
            return predictions
        p = predictions.scores
        if self.slopes:
            z = self.margins(predictions) * self.slopes + self.intercepts
            p = softmax(z, axis=1) if self.exclusive else expit(z)
        return most_probable(p, self.exclusive, self.cuts)

    def margins(self, predictions: Predictions) -> Array:
        scores = np.asarray(predictions.scores)
        if not predictions.probabilistic:
            return scores
        rest = 1 if self.exclusive else 1 - scores + self.floor
        return np.asarray(np.log((scores + self.floor) / rest))


UNADJUSTED = Adjustment()


def most_probable(p: Array, exclusive: bool, cuts: tuple[float, ...] = ()) -> Predictions:
    predicted = (p / (cuts or 1)).argmax(axis=1) if exclusive else p > (cuts or 0.5)
    return Predictions(predicted.astype(int), p, True)


def recalibration(y: Array, predictions: Predictions, exclusive: bool) -> Adjustment:
    """The posterior mode, from rows that the model was not fitted on."""
    start = Adjustment(exclusive, floor=0.5 / max(len(y), 100))
    margins = start.margins(predictions)
    step = -(-margins.size // MAX_CELLS)
    margins, y = margins[::step], y[::step]
    sd = LOG_SLOPE_SD if predictions.probabilistic else SCORE_LOG_SLOPE_SD
    if exclusive:
        return replace(start, slopes=(_temperature(margins, y, sd),), intercepts=(0.0,))
    columns = zip(margins.reshape(len(y), -1).T, y.reshape(len(y), -1).T, strict=True)
    slopes, intercepts = zip(*(_line(*column, sd) for column in columns), strict=True)
    return replace(start, slopes=slopes, intercepts=intercepts)


def _line(margins: Array, cases: Array, sd: float) -> tuple[float, float]:
    """It turns about the mean margin, so that a new slope leaves the level alone."""
    centre, precision = margins.mean(), np.array([sd, INTERCEPT_SD]) ** -2.0

    def loss(at: Array) -> tuple[float, Array]:
        spread = np.exp(at[0]) * (margins - centre)
        z = spread + centre + at[1]
        errors = expit(z) - cases
        value = (np.logaddexp(0, z) - cases * z).sum() + precision @ at**2 / 2
        return value, np.array([errors @ spread, errors.sum()]) + precision * at

    log_slope, shift = _minimum(loss, 2)
    slope = np.exp(log_slope)
    return float(slope), float(shift + centre * (1 - slope))


def _temperature(margins: Array, y: Array, sd: float) -> float:
    own = np.arange(len(y)), y

    def loss(at: Array) -> tuple[float, Array]:
        logs = log_softmax(z := np.exp(at[0]) * margins, axis=1)
        gradient = (np.exp(logs) * z).sum() - z[own].sum() + at / sd**2
        return at[0] ** 2 / (2 * sd**2) - logs[own].sum(), gradient

    return float(np.exp(_minimum(loss, 1)[0]))


def _minimum(loss: Any, size: int) -> Array:
    """Rounded, so that the last digits of a sum do not change the model."""
    bounds = [(-10, 10), (None, None)][:size]
    return np.asarray(minimize(loss, np.zeros(size), jac=True, bounds=bounds).x.round(5))


def suited_cuts(metric: str, y: Array, p: Array, exclusive: bool) -> tuple[float, ...]:
    """The cuts that make the metric best if the probabilities `p` are right.

    For balanced accuracy those are the classes' shares in `y`. No label is matched to its row's
    probability, so the cuts cannot overfit.
    """
    if metric == "balanced_accuracy":
        counts = np.bincount(y, minlength=p.shape[1]) if exclusive else y.sum(axis=0)
        return tuple((np.maximum(np.ravel(counts), 1) / len(y)).tolist())
    if exclusive or metric not in EXPECTED_METRICS:
        return ()
    cuts = []
    for column in -np.sort(-p.reshape(len(p), -1).T):
        tp, fp = column.cumsum(), (1 - column).cumsum()
        with np.errstate(all="ignore"):
            expected = EXPECTED_METRICS[metric](fp[-1] - fp, fp, tp[-1] - tp, tp)
        last = column[np.nan_to_num(expected).argmax()]
        cuts.append(float(last + column[column < last].max(initial=0)) / 2)
    return tuple(cuts)
