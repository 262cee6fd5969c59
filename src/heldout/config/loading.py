"""From YAML or a dict to a checked config, with every mistake named at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from heldout.config.study import Config
from heldout.errors import HeldoutError, SeveralErrors

Model = TypeVar("Model", bound=BaseModel)
MAX_DEPTH, MAX_VALUES = 50, 1_000_000


def read_config(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which `1e-5` is a number and `no` is a word."""
    try:
        _refuse_runaway(text := path.read_bytes(), path)
        content = YAML(typ="safe", pure=True).load(text)
    except FileNotFoundError:
        raise HeldoutError(
            f"There is no {path}.", "Go to a study's folder, or make one with `heldout init`."
        ) from None
    except (YAMLError, ValueError, TypeError) as error:
        remedy = "Correct that line. Indent with plain spaces, and put a space after each colon."
        raise HeldoutError(f"{path} is not valid YAML: {error}", remedy) from None
    if not isinstance(content, dict):
        raise HeldoutError(f"{path} holds no settings.", "It needs at least a `data:` section.")
    return content


def _refuse_runaway(text: bytes, path: Path) -> None:
    """Measure the document with its aliases expanded, before anything builds or copies it."""
    values, anchors = 0, dict[str | None, tuple[int, int]]()
    unclosed: list[tuple[str | None, int]] = []
    deepest = [0]  # The greatest depth reached inside each unclosed collection.
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionStartEvent):
            anchors[event.anchor] = (1, MAX_DEPTH)  # An alias inside itself has no end.
            unclosed.append((event.anchor, values))
            deepest.append(len(unclosed))
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            (anchor, before), depth = unclosed.pop(), deepest.pop()
            anchors[anchor] = (values - before, depth - len(unclosed))
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, events.AliasEvent):
            size, height = anchors.get(event.anchor, (1, 0))
            values, deepest[-1] = values + size, max(deepest[-1], len(unclosed) + height)
        elif isinstance(event, events.ScalarEvent):
            values += 1
        where = f"{path}, line {event.start_mark.line + 1}"
        if deepest[-1] > MAX_DEPTH:
            raise HeldoutError(
                f"{where}: the settings are nested more than {MAX_DEPTH} levels deep.",
                "Check the brackets, the indentation, and that no alias (*name) contains itself.",
            )
        if values > MAX_VALUES:
            raise HeldoutError(
                f"{where}: with its aliases expanded, the file has over {MAX_VALUES:,} values.",
                "Use fewer aliases (*name) of lists that hold aliases themselves.",
            )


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
    place = f"Config `{key}`" if key else "Config"
    if error["type"] == "missing":
        return HeldoutError(f"The config lacks `{key}`.", "Add it.")
    if error["type"] == "value_error":
        problem, _, remedy = str(error["ctx"]["error"]).partition("\n")
        return HeldoutError(f"{place}: {problem}", remedy or "Change it.")
    return HeldoutError(f"{place} cannot be {error['input']!r}.", f"{error['msg']}.")
