from dataclasses import replace

import pytest

from heldout.config.inference import InferenceConfig
from heldout.stats.estimates import Significance
from heldout.stats.inference import estimate
from heldout.stats.predictions import BASELINE
from heldout.stats.verdicts import conclude


@pytest.fixture
def decide(make):
    evaluation, target = make(signals=(1, 0.5, 3))

    def decide(p, looks=1, metric="auroc", **settings):
        config = InferenceConfig(**settings)
        found = estimate([evaluation], "m0", target, metric, config, 1, only_primary=True)
        tests = {f"m{k}": Significance("", 0, value) for k, value in enumerate(p)}
        found = replace(found, against_chance=tests, headline_test=tests["m0"])
        return conclude(found, "m0", target, config, looks)

    return decide


def adjusted(verdicts):
    return [verdicts.beats_baseline[f"m{k}"].p_adjusted for k in range(3)]


def test_the_chosen_model_pays_nothing_and_the_others_share_the_rest(decide):
    verdicts = decide([0.015, 0.04, 0.01])
    assert adjusted(verdicts) == pytest.approx([0.015, 0.04, 0.02])
    assert verdicts.headline == verdicts.beats_baseline["m0"]
    assert not verdicts.beats_baseline[BASELINE].significant
    assert "Holm" in verdicts.family


def test_no_other_model_passes_unless_the_chosen_one_does(decide):
    assert adjusted(decide([0.2, 0.001, 0.001])) == [0.2] * 3
    assert adjusted(decide([0.2, 0.001, 0.001], correction="none")) == [0.2, 0.001, 0.001]


def test_looks_are_paid_for_unless_switched_off(decide):
    once, tenth = decide([0.01] * 3), decide([0.01] * 3, looks=10)
    assert once.headline.significant and not tenth.headline.significant
    paid = [min(1, 10 * claim.p_adjusted) for claim in once.comparisons]
    assert [claim.p_adjusted for claim in tenth.comparisons] == pytest.approx(paid)
    ignored = decide([0.01] * 3, looks=10, correct_for_looks=False)
    assert (ignored.headline, ignored.looks) == (once.headline, 10)
    assert "not corrected" in ignored.family


@pytest.mark.parametrize("metric", ["auroc", "log_loss"])
def test_best_on_test_follows_the_metrics_direction(decide, metric):
    assert decide([1] * 3, metric=metric).best_on_test == "m2"
