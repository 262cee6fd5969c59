import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import heldout
from heldout.analyses.replication import replicate
from heldout.analyses.replication.agreement import difference
from heldout.data.collect import conform
from heldout.errors import HeldoutError
from heldout.stats.estimates import Interval

ALGORITHMS = {"ridge": {"grid": {"alpha": [1]}}, "knn": {"grid": {"n_neighbors": [5]}}}


def study(frame, algorithms=ALGORITHMS, **data):
    return heldout.compare(frame, {"data": {"target": "y", **data}, "algorithms": algorithms})


def facts_on(result, source):
    outcome = result.outcome
    new = conform(source, outcome.development.table.schema, outcome.config, labelled=True)
    parts = outcome.config, outcome.development, outcome.assignment, result.models
    facts = replicate("new", new, *parts, outcome.selection.chosen, outcome.estimates).facts
    return json.loads(json.dumps(facts, allow_nan=False))


@pytest.fixture(scope="module")
def original(make_frame):
    return study(make_frame(400))


def test_the_difference_is_newcombes_for_two_proportions():
    # Newcombe (1998), 56/70 against 48/80, from the two Wilson intervals.
    gap = difference(Interval(0.8, 0.6918, 0.8770), Interval(0.6, 0.4905, 0.7004))
    assert (gap.low, gap.high) == pytest.approx((0.0524, 0.3339), abs=2e-4)


def test_the_same_population_agrees_and_is_rerun(original, make_frame):
    facts = facts_on(original, make_frame(400, seed=1))
    assert facts["verdict"] == "agrees"
    assert facts["rerun"]["beats_baseline"]
    assert facts["new"]["value"] == pytest.approx(1, abs=0.15)
    answers = {row["conclusion"]: row for row in facts["conclusions"]}["ridge beats the baseline"]
    assert [answers[key] for key in ("original", "new", "rerun")] == ["yes"] * 3


def test_a_lost_effect_disagrees(original, make_frame):
    facts = facts_on(original, make_frame(400, seed=1, effect=0))
    assert (facts["verdict"], facts["new"]["beats_baseline"]) == ("disagrees", False)


@pytest.mark.parametrize("rows", [1, 3])
def test_a_few_rows_are_inconclusive(original, make_frame, rows):
    facts = facts_on(original, make_frame(rows, seed=1))
    assert (facts["verdict"], facts["rerun"]) == ("inconclusive", None)


def test_no_finding_twice_is_not_agreement(make_frame):
    noise = study(make_frame(effect=0))
    assert facts_on(noise, make_frame(seed=1, effect=0))["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    "disguise",
    [
        lambda frame: frame,
        lambda frame: frame.sample(frac=0.3, random_state=0)[frame.columns[::-1]],
        lambda frame: frame.assign(y=frame.y + 1),
        lambda frame: frame.round(3),
    ],
)
def test_a_copy_is_refused(original, make_frame, disguise):
    with pytest.raises(HeldoutError, match="not independent"):
        facts_on(original, disguise(make_frame(400)))


def test_a_partial_overlap_is_left_out_and_counted(original, make_frame):
    fresh = make_frame(100, seed=1)
    facts = facts_on(original, pd.concat([fresh, make_frame(400)[:30]]))
    assert (facts["rows"], facts["overlap"]["rows"]) == (100, 30)
    assert facts["new"] == pytest.approx(facts_on(original, fresh)["new"])


def test_new_visits_of_known_patients_are_not_independent(make_frame):
    def visits(seed, first):
        return make_frame(seed=seed).assign(patient=[f"P{first + i // 5}" for i in range(200)])

    result = study(visits(0, 100), group="patient")
    facts = facts_on(result, visits(1, 130))
    assert facts["overlap"] == {"rows": 0, "rows_of_groups": 50}
    assert "P1" not in json.dumps(facts)
    with pytest.raises(HeldoutError, match="200 belong to its groups"):
        facts_on(result, visits(1, 100))


def test_rows_that_match_by_chance_are_no_overlap():
    def answers(seed):
        x = np.random.default_rng(seed).integers(2, size=(300, 4))
        return pd.DataFrame(x, columns=list("abcy"))

    result = study(answers(0))
    assert facts_on(result, answers(1))["rows"] == 300
    with pytest.raises(HeldoutError, match="not independent"):
        facts_on(result, answers(0))


def test_shift_in_values_holes_categories_and_the_target_is_reported(original, make_frame):
    new = make_frame(400, seed=1)
    facts = facts_on(
        original, new.assign(signal=new.signal + 1, y=new.y + 2, noise=np.nan, site="east")
    )
    shift = {row["feature"]: row for row in facts["feature_shift"]}
    assert shift["signal"]["standardised_difference"] == pytest.approx(1, abs=0.2)
    assert all(row["shifted"] for row in [*shift.values(), *facts["target_shift"]])
    assert not any(row["shifted"] for row in facts_on(original, new)["feature_shift"])


def test_every_kind_of_study_replicates(any_study):
    frame, data = any_study
    facts = facts_on(study(frame[:160], **data), frame[160:])
    assert facts["rows"] == 80
    assert facts["new"]["low"] < facts["new"]["value"] < facts["new"]["high"]


def test_the_liver_cancer_patients(shared):
    new = shared / "hcc_survival_rep.csv"
    result = study(None, {"logistic": {}}, path=str(shared / "hcc_survival.csv"), target="Class")
    facts, rows = facts_on(result, new), pd.read_csv(new)
    chances = result.evaluated_model.predict_proba(rows)[:, 1]
    assert facts["new"]["value"] == pytest.approx(roc_auc_score(rows.Class, chances))
    assert (facts["rows"], facts["rerun"]) == (33, None)
    rank_sum = stats.mannwhitneyu(chances[rows.Class == 1], chances[rows.Class == 0])
    assert facts["new"]["p"] == pytest.approx(rank_sum.pvalue, abs=0.01)
    assert facts["new"]["beats_baseline"] == (rank_sum.pvalue < 0.05)
    with pytest.raises(HeldoutError, match="132 repeat its rows"):
        facts_on(result, shared / "hcc_survival.csv")
