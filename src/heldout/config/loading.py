"""From YAML or a dict to a checked config, with every mistake named at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from heldout.config.study import Config
from heldout.errors import HeldoutError, SeveralErrors

Model = TypeVar("Model", bound=BaseModel)


def read_config(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which `1e-5` is a number and `no` is a word."""
    try:
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except FileNotFoundError:
        raise HeldoutError(
            f"There is no {path}.", "Go to a study's folder, or make one with `heldout init`."
        ) from None
    except YAMLError as error:
        remedy = "Mend that line. Indent with plain spaces, and put a space after each colon."
        raise HeldoutError(f"{path} is not valid YAML: {error}", remedy) from None
    if not isinstance(content, dict):
        raise HeldoutError(f"{path} holds no settings.", "It needs at least a `data:` section.")
    return content


def parse_config(settings: Mapping[str, Any]) -> Config:
    return parse_section(Config, settings)


def parse_section(kind: type[Model], settings: Mapping[str, Any], *where: str) -> Model:
    """`where` is the section's place in the config, with which each mistake is named."""
    try:
        return kind.model_validate(dict(settings))
    except ValidationError as failure:
        errors = [{**error, "loc": (*where, *error["loc"])} for error in failure.errors()]
        raise SeveralErrors([_explain(error) for error in errors]) from None


def _explain(error: Mapping[str, Any]) -> HeldoutError:
    """Validators word their errors as the problem, a new line, and the remedy."""
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "missing":
        return HeldoutError(f"The config lacks `{key}`.", "Add it.")
    if error["type"] == "value_error":
        problem, _, remedy = str(error["ctx"]["error"]).partition("\n")
        return HeldoutError(f"Config `{key}`: {problem}", remedy or "Change it.")
    return HeldoutError(f"Config `{key}` cannot be {error['input']!r}.", f"{error['msg']}.")
