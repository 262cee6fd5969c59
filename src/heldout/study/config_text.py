"""The commented config that a new study starts with."""

import json
import re
from pathlib import Path
from typing import Any

from heldout.study.files import write_whole
from heldout.study.fingerprints import fingerprint
from heldout.study.layout import CONFIG

TEMPLATE = """\
# Try changes with `heldout run --until select`, which leaves the test rows closed.
# Each `heldout run` that scores something new on them counts as a look.
seed: 1

# What heldout inferred from the table is written out here. Correct what is wrong.
data:
{data}

# Shares of the rows. The rest are for training.
partition: {{holdout: 0.2, test: 0.2}}

effort: standard # or quick, or thorough

selection:
  # method: nested # tests on every row, for small tables; left out: cv or holdout, by size
  # metric: auroc # left out: auroc, balanced_accuracy or rmse, by task

# Left out: a set that suits the task and the size.
# algorithms:
#   logistic: {{}}
#   forest: {{grid: {{min_samples_leaf: [1, 5]}}}}
#   mine: {{estimator: sklearn.svm.SVC, grid: {{C: [1, 10]}}}}
#   ensemble: {{}}

inference: {{level: 0.95, resamples: 2000, correction: holm}}

# Any of: importance, learning_curve, sensitivity, permutation, screen
analyses: []
"""

HINTS = {
    "group": "patient_id # if a subject has several rows",
    "time": "visit_date # if the model will predict the future",
    "drop": "[notes] # columns not known at the time of prediction",
}


def write_config(data: dict[str, Any], accept: list[str], provisional: bool) -> None:
    """A provisional config opens with a seal, by which `init` knows that it may replace it."""
    lines = [line for key, value in data.items() for line in _entry(key, value)]
    lines += [f"  # {key}: {hint}" for key, hint in HINTS.items() if key not in data]
    text = TEMPLATE.format(data="\n".join(lines))
    if accept:
        text += (
            f"\n# Checks that you have considered. The report says so.\naccept: {_yaml(accept)}\n"
        )
    write_whole(CONFIG, (_seal(text) + text if provisional else text).encode())


def is_provisional(config: Path) -> bool:
    first, newline, rest = config.read_bytes().decode(errors="replace").partition("\n")
    return first + newline == _seal(rest)


def _seal(text: str) -> str:
    return f"# heldout init met an error; `heldout check` shows it. ({fingerprint(text)})\n"


def _entry(key: str, value: Any) -> list[str]:
    if isinstance(value, dict) and value:
        return [f"  {key}:", *(f"    {_yaml(k)}: {_yaml(v)}" for k, v in value.items())]
    return [f"  {key}: {_yaml(value)}"]


def _yaml(value: Any) -> str:
    """Quoted unless it is plainly a word, so that every YAML reader takes it as typed."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_yaml, value))}]"
    special = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
    if isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w./-]*", value):
        return json.dumps(value) if value.lower() in special else value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
