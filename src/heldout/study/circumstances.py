"""What a result was made from, by its `provenance.json`, and how two such accounts differ."""

from typing import Any

from heldout.config import Config
from heldout.study.fingerprints import fingerprint

PROTOCOL = {"seed", "data", "partition", "selection", "algorithms", "decision", "effort"}
# Its provenance has these written out, whether or not the config had.
FORMAT_1_DEFAULTS: dict[str, dict[str, Any]] = {
    "selection": {"method": "holdout", "folds": 5},
    "decision": {"policy": "most_probable", "calibration": "none"},
}


def protocol_of(config: Config) -> str:
    """The settings that decide the models, the same for a config and for its provenance."""
    given = config.model_dump(include=PROTOCOL, exclude_defaults=True)
    for entry in given.get("algorithms", {}).values():
        if entry.get("preprocess") == "standard":  # Format 1 wrote this default out.
            del entry["preprocess"]
    for section, defaults in FORMAT_1_DEFAULTS.items():
        chosen = {k: v for k, v in given.pop(section, {}).items() if defaults.get(k) != v}
        given |= {section: chosen} if chosen else {}
    return fingerprint(given)


def circumstances(made: dict[str, Any]) -> dict[str, Any]:
    files = {name: digest[:7] for name, digest in (made["data"] | made["own_code"]).items()}
    machine = {key: made[key] for key in ("seed", "code", "python", "platform")}
    return {**_leaves(made["config"], ""), **files, **made["versions"], **machine}


def changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [
        f"{key}: {before.get(key, 'unset')} → {now.get(key, 'unset')}"
        for key in before | now
        if before.get(key, ...) != now.get(key, ...)
    ]


def _leaves(node: Any, path: str) -> dict[str, Any]:
    if node is None or node == []:  # as good as unset, which it is in an earlier version's config
        return {}
    if not (isinstance(node, dict) and node):
        return {path: node}
    below = (_leaves(value, f"{path}.{key}".lstrip(".")) for key, value in node.items())
    return {key: value for branch in below for key, value in branch.items()}
