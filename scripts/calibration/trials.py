"""One study after another on fresh data, each set beside the truth and the usual recipe."""

from itertools import combinations

import numpy as np
from scipy import stats

import heldout
from heldout.data.generators.sample import simulated_table
from heldout.errors import HeldoutError
from heldout.seeds import derive_rng, derive_seed
from heldout.stats.bootstrap import percentile, resample
from heldout.stats.metric import average
from heldout.stats.metrics import metrics_for, primary_metric
from heldout.stats.predictions import BASELINE

BATCH = 50
FRESH_PER_TEST_ROW, FEWEST_FRESH, VAST_PER_FRESH = 15, 6000, 20
USUAL_DRAWS = 400
# Their intervals are those of another metric, mirrored or squared.
TWINS = {"zero_one_loss", "false_positive_rate", "false_discovery_rate", "kl_divergence", "mse"}
USUAL = {"accuracy", "balanced_accuracy", "auroc", "log_loss", "rmse", "r2", "pearson"}


class Truth:
    """True scores of a batch's models, from one fresh sample.

    The models are alike, so they share nearly all of that sample's error. It is measured on the
    first of them, against a far larger sample, and taken off.
    """

    def __init__(self, cell, rng):
        rows = max(FRESH_PER_TEST_ROW * cell.test_units * cell.rows_per_unit, FEWEST_FRESH)
        self.fresh = cell.population.sample(rows, rng)
        self.vast = cell.population.sample(VAST_PER_FRESH * rows, rng)
        self.error = None

    def of(self, model, schema, metrics):
        def scores(sample):
            predictions = model.predict(simulated_table(schema, sample))
            return np.array([metric.score(sample.y, predictions) for metric in metrics])

        found = scores(self.fresh)
        if self.error is None:
            self.error = np.nan_to_num(found - scores(self.vast))
        return found - self.error


def batch(cell, number):
    """A record for each of BATCH studies; None for one that heldout refused to run."""
    rng = derive_rng(0, cell.key, number)
    truth = Truth(cell, rng) if cell.asks == "coverage" else None
    records = []
    for run in range(BATCH):
        sample = cell.population.sample(cell.units * cell.rows_per_unit, rng)
        try:
            result = heldout.compare(sample.frame(), cell.config(sample, derive_seed(number, run)))
        except HeldoutError:
            records.append(None)
            continue
        with np.errstate(all="ignore"):
            records.append(coverage(result, truth) if truth else findings(result))
    return records


def coverage(result, truth):
    """By metric, as distances from the true score: the value, our bounds, the usual bounds."""
    outcome = result.outcome
    chosen, schema = outcome.selection.chosen, outcome.development.table.schema
    metrics = [metric for metric in metrics_for(schema.target) if metric.name not in TWINS]
    usual = usual_scores(outcome, [m for m in metrics if m.name in USUAL], [chosen])[chosen]
    record = {}
    for metric, true in zip(metrics, truth.of(result.models[chosen], schema, metrics), strict=True):
        ours = outcome.estimates.scores[chosen][metric.name]
        bounds = usual_bounds(outcome, usual.get(metric.name))
        figures = np.array([ours.value, ours.low, ours.high, *bounds], dtype=float)
        record[metric.name] = (figures - true).round(7).tolist()
    return record


def findings(result):
    """Ours, then the usual recipe's: the headline, any model over chance, any difference."""
    outcome = result.outcome
    verdicts, names = outcome.verdicts, list(outcome.estimates.scores)
    metric = primary_metric(outcome.selection.metric, outcome.development.table.schema.target)
    scores = usual_scores(outcome, [metric], names)
    sign = 1 if metric.higher_is_better else -1

    def better(a, b):
        gap = sign * (scores[a][metric.name] - scores[b][metric.name])
        return bool(usual_bounds(outcome, gap)[0] > 0)

    rivals = [name for name in names if name != BASELINE]
    return {
        "ours": [
            verdicts.headline.significant,
            any(claim.significant for claim in verdicts.beats_baseline.values()),
            any(claim.significant for claim in verdicts.comparisons),
        ],
        "usual": [
            better(outcome.selection.chosen, BASELINE),
            any(better(name, BASELINE) for name in rivals),
            any(better(a, b) or better(b, a) for a, b in combinations(rivals, 2)),
        ],
    }


def usual_scores(outcome, metrics, names):
    """By model and metric: the scores of the folds, or of resamples of single rows."""
    folds = outcome.evaluations
    if len(folds) > 1:
        return {
            name: {
                m.name: np.array([m.score(fold.truth, fold.predictions[name]) for fold in folds])
                for m in metrics
            }
            for name in names
        }
    truth, models = folds[0].truth, [folds[0].predictions[name] for name in names]
    draws = resample(
        metrics, truth, models, np.arange(len(truth)), USUAL_DRAWS, outcome.config.seed
    )
    return {
        name: {m.name: average(parts) for m, parts in zip(metrics, by_metric, strict=True)}
        for name, by_metric in zip(names, draws, strict=True)
    }


def usual_bounds(outcome, scores):
    """The percentile interval or, over folds, Student's as if they were independent."""
    if scores is None or (resampled := percentile(scores)) is None:
        return np.nan, np.nan
    if len(outcome.evaluations) == 1:
        return resampled.bounds(0.95)
    return stats.t.interval(0.95, len(scores) - 1, scores.mean(), stats.sem(scores))
