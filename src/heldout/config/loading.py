"""From YAML or a dict to a checked config, with every mistake named at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from heldout.config.study import Config
from heldout.errors import HeldoutError, SeveralErrors


def read_config(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which `1e-5` is a number and `no` is a word."""
    try:
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except FileNotFoundError:
        raise HeldoutError(
            f"There is no {path}.", "Go to a study's folder, or make one with `heldout init`."
        ) from None
    except YAMLError as error:
        raise HeldoutError(f"{path} is not valid YAML: {error}", "Mend that line.") from None
    if not isinstance(content, dict):
        raise HeldoutError(f"{path} holds no settings.", "It needs at least a `data:` section.")
    return content


def parse_config(settings: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(settings))
    except ValidationError as failure:
        raise SeveralErrors([_explain(error) for error in failure.errors()]) from None


def _explain(error: Mapping[str, Any]) -> HeldoutError:
    """Validators word their errors as the problem, a new line, and the remedy."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return HeldoutError(f"The config lacks `{key}`.", "Add it.")
    if error["type"] == "value_error":
        problem, _, remedy = str(error["ctx"]["error"]).partition("\n")
        return HeldoutError(f"Config `{key}`: {problem}", remedy or "Change it.")
    return HeldoutError(f"Config `{key}` cannot be {error['input']!r}.", f"{error['msg']}.")
