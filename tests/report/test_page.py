import html
import re
from collections import Counter
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.analyses.findings import Findings
from heldout.data.checks import Check
from heldout.report import page
from heldout.report.data import ReportData
from heldout.report.facts import Facts
from heldout.report.sections import methods
from heldout.report.sections.opening import opening
from heldout.report.wording import verdict


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def section(report, anchor):
    return text_of(re.search(rf'<section id="{anchor}".*?</section>', report.html, re.S)[0])


def altered(report, **changes):
    """The page again, for an outcome whose figures are the same."""
    data = replace(report.data, outcome=replace(report.outcome, **changes))
    return replace(report, data=data, files=page.render(data, report.files))


def test_sections_come_in_order_and_none_is_empty(report):
    anchors = re.findall(r'<section id="(\w+)"', report.html)
    extra = ["analyses"] * bool(report.data.findings)
    first = ["verdict", "comparison", "model", "sweeps", "data"]
    assert anchors == [*first, *extra, "methods", "checklist", "provenance"]
    assert all(len(section(report, anchor)) > 150 for anchor in anchors)
    assert all(sentence in section(report, "verdict") for sentence in verdict(report.outcome))
    assert not re.search(
        r"\b(nan|None|inf)\b", section(report, "verdict") + section(report, "model")
    )


def test_page_is_small_and_its_ids_are_distinct(report):
    assert len(report.files["report.html"]) < 500_000
    ids = Counter(re.findall(r' id="([^"]+)"', report.html))
    assert set(ids.values()) == {1}
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', report.html)) <= set(ids)


def test_users_text_stays_text(reports):
    report = reports("awkward")
    assert "<script" not in report.html and "<b>mine" not in report.html
    for name in (*report.outcome.development.table.schema.target.classes, "100% <b>mine</b>_#1"):
        assert name in section(report, "model")


def test_no_identifier_leaves_the_study(reports):
    assert not any(b"SECRET" in content for content in reports("binary").files.values())


def test_no_absolute_path_is_shown(reports):
    report = reports("binary")
    config = report.outcome.config
    data = config.data.model_copy(update={"path": "/home/some one/private/cohort.csv"})
    check = Check("failed_fits", "failed", r"No C:\Users\private\m.py; see https://example.org/a/b")
    shown = altered(report, config=config.model_copy(update={"data": data}), checks=(check,))
    assert "private" not in shown.html
    assert "cohort.csv" in shown.html
    assert "No m.py; see https://example.org/a/b" in section(shown, "verdict")


def test_a_failed_check_stands_by_the_verdict_and_is_not_ticked_off(reports):
    report = reports("binary")
    assert re.search(r"Leakage: features\s*checked", section(report, "checklist"))
    shown = altered(report, checks=(Check("target_leak", "failed", "Use `data.drop` on <a>."),))
    assert "Use <code>data.drop</code> on &lt;a&gt;." in shown.html
    assert "1 of 1 checks failed" in section(shown, "verdict")
    assert re.search(r"Leakage: features\s*left to the author", section(shown, "checklist"))


def test_failures_and_missing_metrics_are_explained(reports):
    report = reports("awkward")
    assert re.search(r"broken\s*failed to fit", section(report, "comparison"))
    assert "Negative values" in section(report, "sweeps")
    assert "1 setting that failed" in section(report, "sweeps")
    assert re.search(r"No value for log loss.*gives no probabilities", section(report, "model"))


def test_methods_follow_what_ran(reports):
    grouped, timed, nested = (
        section(reports(n), "methods") for n in ("binary", "series", "nested")
    )
    assert "Rows that share patient stayed together" in grouped and "stratified" in grouped
    assert "logistic (LogisticRegression; 4 settings)" in grouped
    assert "in order of day" in timed and "block of time" in timed and "stratified" not in timed
    assert "3 outer folds and 2 repeats" in nested
    assert "Nadeau" in nested and "Nadeau" not in grouped
    assert "Holm" in grouped and "Holm" not in timed
    cited = {int(n) for group in re.findall(r"\[([\d, ]+)\]", nested) for n in group.split(",")}
    assert cited == set(range(1, reports("nested").html.count("<li>") + 1))


def test_main_table_holds_the_estimates_in_full(report):
    table = pd.read_csv(BytesIO(report.files["tables/main.csv"]))
    estimates = report.outcome.estimates
    assert set(table["algorithm"]) == set(estimates.scores)
    assert table["algorithm"][table["chosen"]].tolist() == [report.outcome.selection.chosen]
    for row in table.itertuples():
        score = estimates.scores[row.algorithm][estimates.metric]
        assert (row.test_score, row.low, row.high) == pytest.approx(
            (score.value, score.low, score.high), rel=1e-12
        )


def test_findings_without_a_view_or_an_outcome(render, tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text("from heldout.analyses import *\nOWN_IDEA = Analysis(0, 0)")
    monkeypatch.syspath_prepend(tmp_path)
    findings = Findings(
        "own.OWN_IDEA", {"t": [{"n": 1, "gain": 0.12345, "ok": True}]}, {}, ("A <b>.",)
    )
    report = render(ReportData(None, (findings,)))
    assert list(report.files) == ["report.html"]
    assert re.search(r"Own idea\s*A <b>\..*0\.123yes", section(report, "analyses"), re.S)


def test_a_replications_verdict_stands_at_the_top(reports):
    other = Findings("site_b", facts={"verdict": "disagrees"})
    top = opening(replace(reports("binary").data, replications=(other,)))
    assert top.sentences[-1].endswith("site_b: disagrees.")


def test_an_accepted_check_is_stated_beside_the_headline_and_in_the_methods(reports):
    check = Check("target_leak", "accepted", "The column <boat> predicts the outcome.")
    shown = altered(reports("binary"), checks=(check,))
    score, caveat, *_ = verdict(shown.outcome)
    assert "AUROC is" in score and "target_leak failed and was accepted" in caveat
    assert check.message in caveat
    assert caveat in section(shown, "verdict") and caveat in section(shown, "methods")
    assert "1 of 1 checks failed" in section(shown, "verdict")
    assert re.search(r"Leakage: features\s*left to the author", section(shown, "checklist"))


def test_explored_test_rows_are_counted_and_not_called_a_first_look(reports):
    fresh, shown = reports("binary"), altered(reports("binary"), test_explored=30)
    words = "Of the 48 test rows, 30 served earlier as train or holdout rows"
    assert words in verdict(shown.outcome)[1]
    assert all(words in section(shown, anchor) for anchor in ("verdict", "methods", "checklist"))
    assert "served earlier" not in fresh.html
    for claim in ("first look", "looked at once"):
        assert claim in fresh.html and claim not in shown.html


def test_methods_say_which_algorithms_had_which_preprocessing():
    x = np.random.default_rng(0).normal(size=60)
    frame = pd.DataFrame({"x": x, "site": list("abc") * 20, "y": [0, 0, 1, 1] * 15})
    algorithms = {"logistic": {"grid": {"C": [1]}}, "tree": {"preprocess": "impute"}}
    outcome = heldout.compare(frame, {"data": {"target": "y"}, "algorithms": algorithms}).outcome
    text = methods.blocks(Facts(outcome), ReportData(outcome))[2].text
    assert "standardised for logistic;" in text and "where missing for tree;" in text
    assert "categories were one-hot encoded." in text


def test_methods_claim_no_imputation_for_a_column_type_of_the_users_own(reports):
    outcome, own = reports("noise").outcome, "heldout.data.columns.number:NUMBER"
    table = outcome.development.table
    features = tuple(replace(feature, kind=own) for feature in table.schema.features)
    table = replace(table, schema=replace(table.schema, features=features))
    outcome = replace(outcome, development=replace(outcome.development, table=table))
    text = methods.blocks(Facts(outcome), ReportData(outcome))[2].text
    assert f"numeric columns were transformed by {own}." in text and "imputed" not in text
