"""The JSON schema agrees with the config from which it is generated."""

import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from heldout.config import parse_config
from heldout.errors import HeldoutError

ROOT = Path(__file__).parent.parent.parent
SCHEMA = ROOT / "workflow/schemas/config.schema.yaml"
EXAMPLES = [*ROOT.glob("examples/*.yaml"), *ROOT.glob("examples/*/config/config.yaml")]
RIGHT = [
    *(path.read_text() for path in [ROOT / "config/config.yaml", *EXAMPLES]),
    "data: {path: a.csv, target: 21, drawn_by: [a], drop: notes}\nseed:\nraw_files: [a, b]",
    "data: {}\nalgorithms: [knn, tree: {grid: {max_depth: [2]}}]\nanalyses: [importance]",
    "data: {}\nalgorithms: {knn: , tree: false}\nanalyses: {importance: {repeats: 3}, screen: }",
]
WRONG = [
    "seed: 1",
    "data: {taget: y}",
    "data: {}\nselection: {method: guess}",
    "data: {}\ninference: {level: 95}",
    "data: {}\nalgorithms: {knn: {gird: {}}}",
    "data: {}\nanalyses: {importance: {repeats: 0}}",
]


def test_the_schema_is_current():
    assert SCHEMA.read_text() == runpy.run_path(str(ROOT / "scripts/config_schema.py"))["schema"]()


def test_it_accepts_and_refuses_what_the_config_does():
    validator = Draft202012Validator(YAML(typ="safe").load(SCHEMA))
    validator.check_schema(validator.schema)
    for settings in map(YAML(typ="safe").load, RIGHT):
        parse_config(settings)
        validator.validate(settings)
    for settings in map(YAML(typ="safe").load, WRONG):
        assert not validator.is_valid(settings), settings
        with pytest.raises(HeldoutError):
            parse_config(settings)
