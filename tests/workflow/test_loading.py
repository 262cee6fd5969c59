import pytest

from heldout.config import read_config
from heldout.errors import HeldoutError

DOUBLING = "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40))
MERGING = "".join(f"a{k + 1}: &a{k + 1} {{<<: [*a{k}, *a{k}]}}\n" for k in range(24))
DEEPENING = "".join(f"a{k + 1}: &a{k + 1} [*a{k}]\n" for k in range(5000))
MISTAKES = {
    "brackets": ("data: " + "[" * 100_000 + "]" * 100_000, "line 1: .* nested"),
    "indents": ("".join(" " * k + "a:\n" for k in range(3000)), "line 51: .* nested"),
    "dashes": ("data:\n" + "- " * 5000 + "x", "nested"),
    "deepening aliases": ("a0: &a0 x\n" + DEEPENING, "nested"),
    "alias in itself": ("data: &a {x: *a}", "contains itself"),
    "doubling aliases": ("a0: &a0 x\n" + DOUBLING, "aliases expanded"),
    "doubling merges": ("a0: &a0 {x: 1}\n" + MERGING, "aliases expanded"),
    "unknown alias": ("data: *a", "not valid YAML"),
    "impossible date": ("data: 2024-13-45", "not valid YAML"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_runaway_yaml_is_refused(tmp_path, name):
    text, message = MISTAKES[name]
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(HeldoutError, match=message):
        read_config(tmp_path / "config.yaml")


def test_ordinary_aliases_work(tmp_path):
    (tmp_path / "config.yaml").write_text("a: &a {C: &c [1, 1e-5]}\nb: {<<: *a, D: *c}")
    assert read_config(tmp_path / "config.yaml")["b"] == {"C": [1, 1e-5], "D": [1, 1e-5]}
