"""A study's settings from what Snakemake was given, with the types that YAML 1.2 gives them."""

import pickle
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from snakemake.utils import update_config

from heldout.config import read_config
from heldout.study.files import write_whole
from heldout.study.fingerprints import fingerprint
from heldout.study.layout import CONFIG

UNTYPED = ("grid", "params", "preprocess")  # Elsewhere, the config's schema converts text.


def study_settings(config: dict[str, Any], workflow: Any) -> dict[str, Any]:
    """A module's own `config`, or else the study's file, which is then loaded into `config`.

    `--configfile` replaces that file. `--config` amends it, as does a `config` without `data`.
    """
    given = workflow.config_settings
    own = _retyped(config) if config != given.overwrite_config else {}
    if "data" in own:
        return dict(own)
    frozen = Path(".snakemake", f"heldout-config-{fingerprint(str(config.get('name')))}.pickle")
    if workflow.is_main_process:
        settings: dict[str, Any] = {}
        for file in given.configfiles or [CONFIG]:
            update_config(settings, read_config(Path(file)))
        update_config(settings, own)
        for key, value in given.config.items():
            update_config(settings, {key: _amendment(key, value, given.config_args)})
        write_whole(frozen, pickle.dumps(settings))
    else:  # A job in a process of its own must not see later edits.
        settings = pickle.loads(frozen.read_bytes())
    config.update(deepcopy(settings))
    return settings


def _amendment(key: str, value: Any, arguments: list[str]) -> Any:
    """Snakemake leaves the values inside `--config key={...}` as text, so they are read again."""
    if not isinstance(value, dict | list):
        return value
    typed: dict[str, Any] = {}
    for name, _, text in (argument.partition("=") for argument in arguments):
        if name == key:
            update_config(typed, {key: _load(text)})
    return typed.get(key, value)


def _retyped(node: Any, untyped: bool = False) -> Any:
    """Snakemake's loaders give `1e-5`, and all that comes from `--config`, as text."""
    if isinstance(node, dict):
        return {key: _retyped(value, untyped or key in UNTYPED) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return [_retyped(value, untyped) for value in node]
    if untyped and node and isinstance(node, str):
        return value if isinstance(value := _load(node), int | float | None) else node
    return node


def _load(text: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        return text
