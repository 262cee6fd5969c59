"""Compare the error and CPU time of heldout's default model with other tools' defaults.

    PYTHON scripts/bench_accuracy.py run SUITE TOOL [--cuts 2] [--tasks open|aside|NAME...]
    python scripts/bench_accuracy.py table SUITE [--tool heldout]

SUITE is a folder with `tasks.tsv`, whose columns are file, target, task and drop. A target that
is a number is a column of a file without a header. PYTHON is that of the tool's own environment.
Each tool gets two thirds of the rows and one thread, and is judged on the rest. Results are
appended to `--results`, and those already there are not computed again.
"""

import argparse
import csv
import io
import os
import re
import tempfile
import time
import warnings
from contextlib import chdir
from importlib import import_module
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from sklearn import metrics  # noqa: E402

TARGET = "outcome"
FIELDS = ["tool", "task", "cut", "error", "brier", "cpu_seconds"]
FLOOR = 0.005  # Smaller errors count as this, so that one perfect score cannot decide a mean.


def tasks_of(suite):
    """The tasks by name. Every third is set aside: defaults are not to be tuned on it."""
    tasks = pd.read_csv(suite / "tasks.tsv", sep="\t", dtype=str, keep_default_na=False)
    tasks["aside"] = tasks.index % 3 == 2
    return tasks.set_axis([Path(file).stem for file in tasks["file"]])


def read_arff(path):
    head, body = re.split(r"(?im)^@data\s*$", path.read_text())
    columns = re.findall(r"(?im)^@attribute\s+'?([^'\s]+)'?\s+(.)", head)
    return pd.read_csv(
        io.StringIO(body),
        names=[name for name, _ in columns],
        dtype={name: str for name, kind in columns if kind == "{"},
        quotechar="'",
        comment="%",
        na_values="?",
    )


def read(suite, task):
    path, target = suite / task["file"], task["target"]
    if path.suffix == ".arff":
        frame = read_arff(path)
        for name in frame.select_dtypes(exclude="number"):  # Levels that look like numbers.
            frame[name] = "is " + frame[name]
    elif target.isdigit():
        frame = pd.read_csv(path, header=None).rename(columns=lambda position: str(position + 1))
    else:
        frame = pd.read_csv(path)
    frame = frame.drop(columns=task["drop"].split(",") if task["drop"] else [])
    frame = frame.dropna(subset=target).reset_index(drop=True)
    y = frame.pop(target)
    frame.columns = ["x_" + re.sub(r"\W", "_", name) for name in frame.columns]
    y = y.astype(float) if task["task"] == "regression" else pd.factorize(y, sort=True)[0]
    return frame.assign(**{TARGET: y})


def divide(frame, kind, cut):
    """Every third row of a shuffled table is judged, within each class."""
    order = np.random.RandomState(cut).permutation(len(frame))
    if kind != "regression":
        order = order[np.argsort(frame[TARGET].to_numpy()[order], kind="stable")]
    judged = np.isin(np.arange(len(frame)), order[2::3])
    return frame[~judged].reset_index(drop=True), frame[judged].reset_index(drop=True)


# A tool is a function that imports what it needs and returns `fit(rows, kind)`, which returns
# `predict(rows)`, which returns the predictions and the probabilities, or None for those.


def heldout(**config):
    import heldout

    def fit(rows, kind):
        data = {"target": TARGET, "task": kind, "group": False}  # The cuts ignore groups too.
        model = heldout.compare(rows, {"data": data, **config}).model
        return estimator_predictions(model, kind)

    return fit


def autogluon(preset="medium_quality", seconds=120):
    import torch
    from autogluon.tabular import TabularPredictor

    for module in ("catboost", "lightgbm", "xgboost", "fastai.tabular.all", "torch._dynamo"):
        import_module(module)  # Now, so that the first table is not charged for it.
    torch.set_num_threads(1)
    metric = {"binary": "roc_auc", "multiclass": "balanced_accuracy", "regression": "rmse"}

    def fit(rows, kind):
        model = TabularPredictor(TARGET, kind, metric[kind], verbosity=0)
        # In one process, so that its CPU time is counted.
        bagging = {"fold_fitting_strategy": "sequential_local"}
        model.fit(
            rows,
            presets=preset,
            time_limit=seconds,
            num_cpus=1,
            ag_args_ensemble=bagging,
            ds_args={"memory_safe_fits": False},
        )
        print("   ", *model.model_names())
        return estimator_predictions(model, kind)

    return fit


def flaml(seconds=10):
    from flaml import AutoML

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}

    def fit(rows, kind):
        model = AutoML(metric=metric[kind], time_budget=seconds, n_jobs=1, verbose=0)
        task = kind if kind == "regression" else "classification"
        model.fit(dataframe=rows, label=TARGET, task=task)
        return estimator_predictions(model, kind)

    return fit


def pycaret(seconds=120):
    from pycaret.classification import ClassificationExperiment
    from pycaret.regression import RegressionExperiment

    metric = {"binary": "AUC", "multiclass": "Accuracy", "regression": "RMSE"}

    def fit(rows, kind):
        study = RegressionExperiment() if kind == "regression" else ClassificationExperiment()
        study.setup(rows, target=TARGET, session_id=0, n_jobs=1, verbose=False, html=False)
        best = study.compare_models(sort=metric[kind], budget_time=seconds / 60, verbose=False)
        return estimator_predictions(study.finalize_model(best), kind)

    return fit


def forest():
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    def fit(rows, kind):
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        words = make_column_selector(dtype_exclude="number")
        trees = RandomForestRegressor if kind == "regression" else RandomForestClassifier
        columns = make_column_transformer((encoder, words), remainder="passthrough")
        model = make_pipeline(columns, trees(random_state=0))
        return estimator_predictions(model.fit(rows.drop(columns=TARGET), rows[TARGET]), kind)

    return fit


def estimator_predictions(model, kind):
    def predict(rows):
        if kind == "regression":
            return model.predict(rows), None
        if hasattr(model, "predict_proba"):
            return model.predict(rows), np.asarray(model.predict_proba(rows))
        return (model.decision_function if kind == "binary" else model.predict)(rows), None

    return predict


TOOLS = {
    "heldout": heldout,
    "heldout-quick": lambda: heldout(effort="quick"),
    "heldout-thorough": lambda: heldout(effort="thorough"),
    "autogluon": autogluon,
    "autogluon-best": lambda seconds=60: autogluon("best_quality", seconds),
    "flaml": flaml,
    "pycaret": pycaret,
    "forest": forest,
}


def errors(kind, y, predicted, probabilities):
    """1 − AUROC, 1 − balanced accuracy or RMSE; and the Brier score, if there is one."""
    if kind == "regression":
        return metrics.mean_squared_error(y, predicted) ** 0.5, np.nan
    brier = np.nan
    if probabilities is not None and probabilities.shape[1] == y.max() + 1:
        brier = ((probabilities - np.eye(y.max() + 1)[y]) ** 2).sum(axis=1).mean()
    if kind == "multiclass":
        return 1 - metrics.balanced_accuracy_score(y, predicted), brier
    scores = predicted if probabilities is None else probabilities[:, 1]
    return 1 - metrics.roc_auc_score(y, scores), brier


def run(options):
    if not options.tool.startswith("heldout"):
        # Time limits then count CPU time, so that a busy machine does not shorten them.
        started = time.time()
        time.time = lambda: started + time.process_time()
    fit = TOOLS[options.tool](*([options.seconds] if options.seconds else []))
    warnings.simplefilter("ignore")
    tasks, results = tasks_of(options.suite), options.results
    groups = {"open": tasks.index[~tasks["aside"]], "aside": tasks.index[tasks["aside"]]}
    names = [each for name in options.tasks for each in groups.get(name, [name])]
    if not results.exists():
        results.write_text(",".join(FIELDS) + "\n")
    done = set(pd.read_csv(results)[FIELDS[:3]].itertuples(index=False, name=None))
    for cut in range(options.cuts):
        for name in names:
            if (options.tool, name, cut) in done:
                continue
            kind = tasks.loc[name, "task"]
            given, judged = divide(read(options.suite, tasks.loc[name]), kind, cut)
            y = judged.pop(TARGET).to_numpy()
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                start = time.process_time()
                predict = fit(given, kind)
                seconds = time.process_time() - start
                error, brier = errors(kind, y, *predict(judged))
            row = [options.tool, name, cut, f"{error:.5g}", f"{brier:.4g}", f"{seconds:.2f}"]
            with results.open("a", newline="") as file:
                csv.writer(file, lineterminator="\n").writerow(row)
            print(*row, flush=True)


def table(options):
    """One tool over each of the others, on the tasks and cuts that both have."""
    aside, results = tasks_of(options.suite)["aside"], pd.read_csv(options.results)
    ours = results[results["tool"] == options.tool]
    print("| Peer | Tasks | Cuts | Error | Open tasks | Set aside | Tasks won | CPU time | Total |")
    print("|---|---|---|---|---|---|---|---|---|")
    for peer, theirs in results[results["tool"] != options.tool].groupby("tool"):
        pairs = ours.merge(theirs, on=["task", "cut"]).groupby("task")
        means = pairs.mean(numeric_only=True)
        error = means["error_x"].clip(lower=FLOOR) / means["error_y"].clip(lower=FLOOR)
        cpu, apart = means["cpu_seconds_x"] / means["cpu_seconds_y"], aside[means.index]
        all_, open_, aside_, time_ = (
            np.exp(np.log(ratios).mean()) for ratios in (error, error[~apart], error[apart], cpu)
        )
        print(
            f"| {peer} | {len(means)} | {pairs.size().mean():.1f} | {all_:.3f} | {open_:.3f} "
            f"| {aside_:.3f} | {(error < 1).sum()} | {time_:.2f} "
            f"| {means['cpu_seconds_x'].sum() / means['cpu_seconds_y'].sum():.2f} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    running, showing = commands.add_parser("run"), commands.add_parser("table")
    for command, action in ((running, run), (showing, table)):
        command.set_defaults(action=action)
        command.add_argument("suite", type=Path)
        command.add_argument("--results", type=Path, default=Path(__file__).with_suffix(".csv"))
    running.add_argument("tool", choices=TOOLS)
    running.add_argument("--cuts", type=int, default=2)
    running.add_argument("--tasks", nargs="+", default=["open", "aside"])
    running.add_argument("--seconds", type=float, help="a peer's time limit for each table")
    showing.add_argument("--tool", default="heldout")
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
