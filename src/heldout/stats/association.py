"""Do the predictions carry any information about the truth?"""

import math

import numpy as np
from scipy.special import gammainc, gammaincc, ndtr

from heldout.stats.arrays import Array
from heldout.stats.jackknife import JackknifeResult
from heldout.stats.metric import Metric
from heldout.stats.predictions import Predictions, Target
from heldout.stats.ranks import Ranking

# The third moment costs rows × columns³; past this, there are enough of both to do without it.
SKEWNESS_BUDGET = 2e7


class AssociationTest:
    """The mean product of truth and output, each centred and scaled, over classes or targets.

    Scores enter by rank. With two classes this is Mann and Whitney's statistic, or for predicted
    classes that of Fisher's test; with numbers, Pearson's r or, for `spearman`, Spearman's.
    """

    def __init__(self, metric: Metric, truth: Array, predictions: Predictions, target: Target):
        output = metric.output(predictions)
        if target.is_multiclass:
            classes = np.arange(len(target.classes))
            truth = truth[:, None] == classes
            output = output[:, None] == classes if output.ndim == 1 else output
        both = metric.name == "spearman"
        self.a = _standardised(truth, ranked=both)
        self.b = _standardised(output, ranked=both or metric.needs != "labels")
        self.products = np.einsum("ji,ji->i", self.a, self.b)

    def jackknife(self) -> JackknifeResult:
        """For units of several rows, whose products are summed before their variance is taken."""
        total, n = float(self.products.sum()), len(self.products)
        return JackknifeResult(total, self.products * n / max(n - 1, 1))

    def permutation_test(self) -> tuple[float, float]:
        """The z and one-sided p over all orders of independent rows.

        The permutation distribution's first three moments are exact, and a Pearson type III curve
        through them gives the tail (Mielke), so p has neither simulation error nor a floor.
        """
        a, b = self.a, self.b
        columns, n = a.shape
        variance = float(np.sum((a @ a.T) * (b @ b.T))) / max(n - 1, 1)
        if n < 3 or variance < 1e-12 / n:
            return 0.0, 1.0
        z, skew = float(self.products.sum()) / math.sqrt(variance), 0.0
        if n * columns**3 <= SKEWNESS_BUDGET:
            cubes = sum(np.sum(((a * a[k]) @ a.T) * ((b * b[k]) @ b.T)) for k in range(columns))
            skew = float(cubes) * n / ((n - 1) * (n - 2)) / variance**1.5
        if abs(skew) < 1e-3:
            return z, float(ndtr(-z))
        shape = 4 / skew**2
        tail = gammaincc if skew > 0 else gammainc
        return z, float(tail(shape, max(shape + 2 * z / skew, 0)))


def _standardised(values: Array, ranked: bool) -> Array:
    """Transposed, each with mean 0 and length 1; all zero for a constant column."""
    columns = np.array(values.reshape(len(values), -1).T, dtype=float, order="C")
    for column in columns:
        if ranked:
            column[:] = Ranking(column).ranks
        varies = np.ptp(column) > 0
        column -= column.mean()
        column *= 1 / np.linalg.norm(column) if varies else 0
    return columns
