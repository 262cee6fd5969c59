"""Cells that are not what they seem, in the study's table and in new rows."""

import numpy as np
import pandas as pd
import pytest

import heldout
from heldout.config import parse_config
from heldout.data.checks import run_checks
from heldout.data.collect import collect, conform, inferred_settings
from heldout.data.frames import feature_frame
from heldout.data.missing_codes import codes_in_values
from heldout.errors import HeldoutError

ROWS = 120
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=ROWS).round(3)
LEVELS = RNG.uniform(30, 90, ROWS).round(1)
EVERY_FOURTH = np.arange(ROWS) % 4 == 0


def study(cells=None, outcome=("no", "yes"), name="it", **data):
    columns = {"noise": NOISE, "outcome": np.resize(outcome, ROWS)}
    frame = pd.DataFrame(columns if cells is None else {name: np.resize(cells, ROWS)} | columns)
    config = parse_config({"data": {"target": "outcome"} | data})
    return collect(config, frame), config


def column(cells, **data):
    """The first feature, in the file's order."""
    table = study(cells, **data)[0]
    return feature_frame(table.x[np.argsort(table.row)], table.schema.features).iloc[:, 0]


def checks(table, config):
    return {c.code: c for c in run_checks(table, table.units.take(np.arange(0)), config)}


def written(usual, other=None, values=LEVELS):
    forms = np.where(EVERY_FOURTH, other or usual, usual)
    return [form.format(value) for form, value in zip(forms, values, strict=True)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (written("{}", "< 30"), np.where(EVERY_FOURTH, 15, LEVELS)),
        (written("{}", "≥90"), np.where(EVERY_FOURTH, 90, LEVELS)),
        (written("{}", "<LOQ"), np.where(EVERY_FOURTH, 0, LEVELS)),
        (written("{} µmol/L", "{}μmol/l (H)"), LEVELS),
        (written("{}", "{}**"), LEVELS),
        (written("{}°C", "{}"), LEVELS),
        (written("CHF {}"), LEVELS),
        (written("{} ± 0.4"), LEVELS),
        (written("{}%", "{}"), LEVELS),
        (written("{}%"), LEVELS / 100),
        ([t.replace(".", ",") if i % 2 else t for i, t in enumerate(written("{}"))], LEVELS),
        ([f"{m // 60}:{m % 60:02}" for m in range(0, 840, 7)], np.arange(0, 840, 7) / 1440),
    ],
)
def test_decorated_numbers_keep_their_values(cells, expected):
    np.testing.assert_allclose(column(cells), expected)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{100 + row // 3}{'abc'[row % 3]}" for row in range(ROWS)],
        [f"{row // 2} {('pre', 'post')[row % 2]}" for row in range(ROWS)],
        [f"Pat {row}" for row in range(ROWS)],
        [f"{row} {'ABCDEFGH'[row % 8]} Street" for row in range(ROWS)],
    ],
)
def test_names_with_numbers_in_them_stay_text(cells):
    assert column(cells, types={"it": "category"}).tolist() == cells
    kinds = {f.name: f.kind for f in study(np.repeat(cells[:30], 4))[0].schema.features}
    assert kinds["it"] == "category"


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (written("{} cm", "{} in"), {"units": {"IT": {"cm": 1, "in": 2.54}}}, LEVELS * 2.54),
        (written("{}", "BDL"), {"replace": {"it": {"bdl": 0.5}}}, np.full(ROWS, 0.5)),
        (written("{}", "clotted"), {"missing": {"it": "clotted"}}, np.full(ROWS, np.nan)),
    ],
)
def test_what_only_the_user_knows_is_asked(cells, settings, expected):
    with pytest.raises(HeldoutError, match=f"data.{next(iter(settings))}"):
        study(cells)
    np.testing.assert_allclose(column(cells, **settings), np.where(EVERY_FOURTH, expected, LEVELS))
    assert study(cells, drop="it")[0].x.shape[1] == 1


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (LEVELS, -200),
        (LEVELS, 999.9),
        (LEVELS - 60, -9999),
        (LEVELS.round(), -1),
        (LEVELS.round() - 20, 99),
        (np.arange(ROWS) % 5 + 1, 9),
    ],
)
def test_a_code_for_no_value_stops_the_run_until_it_is_listed(values, code):
    cells = np.where(np.arange(ROWS) % 21, values, code)
    question = checks(*study(cells))["missing_codes"].question
    assert question.fix == {"missing": {"it": [str(code)]}}
    np.testing.assert_array_equal(column(cells, **question.fix).isna(), cells == code)
    assert checks(*study(cells, **question.fix))["missing_codes"].status == "passed"


def test_measurements_among_many_remarks_stay_numbers():
    cells = [f"tube {row} broke" if row % 4 == 0 else str(v) for row, v in enumerate(LEVELS)]
    np.testing.assert_array_equal(column(cells), np.where(EVERY_FOURTH, np.nan, LEVELS))


def test_a_code_is_for_its_own_column():
    table = study([NOISE[0], 1, 2], missing={"it": [NOISE[0]]})[0]
    assert np.isnan(table.x).sum(axis=0).tolist() == [ROWS / 3, 0]
    assert "'noise'" in checks(*study([1, 2], missing=[NOISE[0]]))["reading"].message
    with pytest.raises(HeldoutError, match=r"no column 'itt' \(`data.missing`\)"):
        study([1, 2], missing={"itt": [9]})


def test_measurements_are_seldom_taken_for_codes():
    rng = np.random.default_rng(1)
    draws = [
        lambda n: rng.poisson(rng.uniform(0.2, 6), n),
        lambda n: rng.negative_binomial(0.3, rng.uniform(0.002, 0.5), n),
        lambda n: rng.lognormal(3, 1.5, n).round(),
        lambda n: rng.normal(0, 3, n).round(),
        lambda n: rng.integers(18, 100, n),
        lambda n: rng.normal(500, 20, n) * (rng.random(n) < 0.5),
        lambda n: rng.choice([0, 1, 10, 100, 1000], n),
    ]
    found = [codes_in_values(draw(n) * 1.0) for draw in draws for n in (30, 100, 1000) * 50]
    assert sum(map(bool, found)) <= 1


@pytest.mark.parametrize(
    ("labels", "code"),
    [
        ((0, 1, 1, 0, 0, 1, 9), "9"),
        (("ill", "well") * 3 + ("Not known",), "Not known"),
        (("Y", "N") * 4 + ("lost",), "lost"),
    ],
)
def test_a_class_that_may_mean_no_outcome_is_asked_about(labels, code):
    with pytest.raises(HeldoutError, match=f"does '{code}' mean"):
        study(outcome=labels)
    assert study(outcome=labels, missing={"outcome": [code]})[0].schema.target.task == "binary"
    assert code in study(outcome=labels, task="multiclass")[0].schema.target.classes


def test_a_dash_is_a_class_only_beside_a_plus():
    schema = study(outcome=["ill", "well", "-"])[0].schema
    assert (schema.target.classes, len(schema.rows_without_target)) == (("well", "ill"), 40)
    assert len(study(outcome=["+", "++", "-"])[0].schema.target.classes) == 3


@pytest.mark.parametrize(
    ("counts", "start", "task"),
    [
        ([25, 40, 28, 15, 7, 3, 0, 2], 0, "regression"),
        ([3, 12, 40, 45, 16, 4], 3, "regression"),
        ([40, 6, 35, 9, 30], 1, "multiclass"),
        ([30, 30, 30, 30], 1, "multiclass"),
        ([6, 20, 50, 32, 12], 1, None),
        ([10] * 12, 201, None),
    ],
)
def test_counts_ratings_and_codes(counts, start, task):
    outcome = start + np.repeat(np.arange(len(counts)), counts)
    if task:
        assert study(outcome=outcome)[0].schema.target.task == task
    else:
        with pytest.raises(HeldoutError, match=r"data\.task: regression"):
            study(outcome=outcome)


@pytest.mark.parametrize(
    ("case", "other"),
    [
        ("tested_positive", "tested_negative"),
        ("affected", "unaffected"),
        ("responder", "non-responder"),
        ("abnormal", "normal"),
        ("non-survivor", "survivor"),
        ("1 = yes", "2 = no"),
        ("Checked", "Unchecked"),
        ("ER+", "ER-"),
        ("non-small cell", "CTRL"),
        ("relapse", "relapse-free"),
        ("symptomatic", "asymptomatic"),
    ],
)
def test_the_commoner_class_is_positive_if_its_words_say_so(case, other):
    table, config = study(outcome=[case, case, other])
    assert inferred_settings(config, table)["positive"] == table.schema.target.positive == case
    assert checks(table, config)["target_meaning"].status == "passed"


def test_a_guess_at_the_positive_class_is_shown_until_it_is_named():
    table, config = study(outcome=["red", "red", "white"])
    assert (
        "'white' is the positive class is a guess"
        in checks(table, config)["target_meaning"].message
    )
    assert "positive" not in inferred_settings(config, table)
    assert (
        checks(*study(outcome=["red", "white"], positive="red"))["target_meaning"].status
        == "passed"
    )


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (
            ["Stage 2", "Stage 2", "stage2", "\uff33TAGE \uff12", "Stage 3.", "Stage 3."],
            {"Stage 2", "Stage 3."},
        ),
        ([">50K", ">50K", ">50K.", "<=50K"], {">50K", "<=50K"}),
        (["Yes", "Yes", "1", "TRUE", "0", "0", "No"], {"Yes", "0"}),
        (["AA", "Aa", "aa"], {"AA", "Aa", "aa"}),
    ],
)
def test_spellings_of_one_label(cells, labels):
    assert set(column(cells)) == set(study(outcome=cells)[0].schema.target.classes) == labels
    assert set(column(cells, exact_labels="it")) == set(cells)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("asthma", [1, np.nan, np.nan], "category"),
        ("diet_id", [1, 2, 3, 4], "category"),
        ("area", ["01234", "80331", "20095"], "category"),
        ("age", [f"{age:03}" for age in range(20, 80)], "number"),
        ("contact", RNG.integers(7 * 10**10, 8 * 10**10, ROWS), None),
        ("northing", RNG.integers(5 * 10**6, 6 * 10**6, ROWS), "number"),
        ("pressure", [f"{100 + i % 47}/{60 + i % 31}" for i in range(ROWS)], "pair"),
    ],
)
def test_codes_are_no_quantities(name, cells, kind):
    assert {f.name: f.kind for f in study(cells, name=name)[0].schema.features}.get(name) == kind


DATES = pd.Series(pd.date_range("1961-03-01", periods=ROWS, freq="41D"))
RECENT = pd.Series(pd.date_range("2011-03-01", periods=ROWS, freq="11D"))
CENTURY = pd.Series(pd.date_range("1993-03-01", periods=ROWS, freq="41D"))
MONTHS = pd.Series(pd.date_range("2012-01-01", periods=ROWS, freq="MS"))


@pytest.mark.parametrize(
    ("dates", "form"),
    [
        *((DATES, form) for form in ("%d/%m/%y", "%d-%b-%y", "%m%d%Y", "%y%m%d", "%Y年%m月%d日")),
        *((RECENT, form) for form in ("%y/%m/%d", "%d.%m.%y", "%d%m%y", "%Y%m%d", "%d%m%Y")),
        (CENTURY, "%m/%d/%y"),
        *((MONTHS, form) for form in ("%m.%Y", "%m/%Y", "%Y.%-m")),
    ],
)
def test_time_runs_forward_however_dates_are_written(dates, form):
    expected, cells = (dates - pd.Timestamp("1970")).dt.days, dates.dt.strftime(form)
    # pandas would read some of these as numbers.
    numbers = cells.astype(float) if form in ("%m.%Y", "%m%d%Y", "%d%m%y") else cells
    for given in (cells, numbers):
        table = study(given.to_numpy(), time="it")[0]
        np.testing.assert_array_equal(table.units.time[np.argsort(table.row)], expected)


def test_serial_numbers_are_dates_by_their_range_name_or_neighbours():
    days = (RECENT - pd.Timestamp("1970")).dt.days
    serials = (RECENT - pd.Timestamp("1899-12-30")).dt.days
    np.testing.assert_array_equal(column(serials, name="seen"), days)
    np.testing.assert_array_equal(column(serials, types={"it": "number"}), serials)
    np.testing.assert_array_equal(column(serials - 20_000, name="BirthDate"), days - 20_000)
    np.testing.assert_array_equal(column(serials - 20_000, name="income"), serials - 20_000)
    mixed = np.where(EVERY_FOURTH, RECENT.dt.strftime("%d/%m/%Y"), serials.astype(str))
    np.testing.assert_array_equal(column(mixed), days)


@pytest.mark.parametrize(
    ("dates", "form", "settings"),
    [
        (pd.date_range("1925-01-20", periods=ROWS, freq="300D"), "%d %b %y", {"last_year": 2024}),
        (MONTHS, "%y-%m-%d", {"year_first": True}),
    ],
)
def test_an_unclear_year_is_asked(dates, form, settings):
    dates = pd.Series(dates)
    with pytest.raises(HeldoutError, match=f"data.{next(iter(settings))}"):
        study(dates.dt.strftime(form))
    read = column(dates.dt.strftime(form), **settings)
    np.testing.assert_array_equal(read, (dates - pd.Timestamp("1970")).dt.days)


def test_dates_that_a_spreadsheet_half_converted_are_refused():
    cells = np.where(RECENT.dt.day > 12, *(RECENT.dt.strftime(f) for f in ("%d/%m/%Y", "%Y-%d-%m")))
    with pytest.raises(HeldoutError, match="swapped day and month"):
        study(cells)


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "insured": rng.random(ROWS) < 0.5,
            "smoker": rng.integers(2, size=ROWS),
            "asthma": rng.choice([1, np.nan], ROWS),
            "sex": rng.choice(["Male", "Female"], ROWS),
            "ferritin": written("{} ng/mL", "<30 ng/mL"),
            "share": written("{}%", values=rng.permutation(LEVELS)),
            "score": np.where(EVERY_FOURTH, -9, NOISE),
            "born": rng.permutation(DATES.dt.strftime("%d/%m/%y")),
            "pressure": [f"{100 + i % 47}/{60 + i % 31}" for i in range(ROWS)],
            "outcome": rng.normal(size=ROWS),
        }
    )
    data = {"target": "outcome", "missing": {"score": [-9]}, "group": False}
    result = heldout.compare(frame, {"data": data, "algorithms": {"ridge": {"grid": {}}}})
    return result, frame[:1]


@pytest.mark.parametrize(
    ("name", "spellings", "other"),
    [
        ("insured", [True, 1, "T", "yes", "WAHR", 1.0], False),
        ("smoker", [0, False, "No", "FALSE"], 1),
        ("asthma", [np.nan, 0, "No"], 1),
        ("sex", ["Male", "MALE", " male."], "Female"),
        ("ferritin", ["<30", "15 ng/ml L", 15, "15,0"], "30"),
        ("share", ["45%", "45 %", 0.45], "46%"),
        ("score", [np.nan, -9, "-9.0"], 3),
        ("born", ["1965-02-03", "03/02/65", "3-Feb-65", 23776, 19650203], "02/03/65"),
        ("pressure", ["120/80", "120 / 80 mmHg"], "120/90"),
    ],
)
def test_new_rows_mean_the_same_however_they_are_written(name, spellings, other, fitted):
    result, row = fitted
    rows = [row.assign(**{name: cell}) for cell in (*spellings, other)]
    predicted = [result.predict(new).prediction.item() for new in rows]
    assert len(set(predicted[:-1])) == 1
    assert predicted[-1] != predicted[0]
    assert [result.model.predict(new).item() for new in rows] == pytest.approx(predicted)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("insured", ["ja"]),
        ("sex", ["M", "F"]),
        ("ferritin", ["40 pmol/L"]),
        ("share", [45]),
        ("score", ["45%"]),
        ("score", [True]),
        ("pressure", ["120"]),
    ],
)
def test_new_rows_on_another_scale_are_refused(name, cells, fitted):
    result, row = fitted
    new = pd.concat([row] * len(cells)).assign(**{name: cells})
    with pytest.raises(HeldoutError, match=f"'{name}'"):
        conform(new, result.outcome.development.table.schema, result.outcome.config, False)
    with pytest.raises(ValueError, match=f"'{name}'"):
        result.model.predict(new)
