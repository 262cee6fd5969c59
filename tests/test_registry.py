import ast
import json
from collections import Counter
from pathlib import Path

import pytest

import heldout
from heldout.config import parse_config
from heldout.config.registries import COLUMN_KINDS, READERS, TASKS
from heldout.data.columns import ColumnKind
from heldout.data.readers import Reader
from heldout.errors import HeldoutError
from heldout.registry import Registry
from heldout.tasks import Task

PACKAGE = Path(heldout.__file__).parent


def nodes(kind):
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, kind):
                yield path.relative_to(PACKAGE), node


def test_an_entry_is_found_by_name_or_import_path():
    registry = Registry("codec", {"json": "json:dumps", "absent": "no_such_module:thing"})
    assert registry["json"] is json.dumps
    assert registry["json.loads"] is registry["json:loads"] is json.loads
    assert list(registry) == ["json", "absent"]
    assert "json.loads" not in registry


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("binry", "Did you mean 'binary'"),
        ("no_such_module.TASK", "cannot be loaded: ModuleNotFoundError"),
        ("json.loads", r"is not a valid task\.\n  Name an instance of `heldout.tasks.Task`"),
    ],
)
def test_a_wrong_name_is_explained(name, cause):
    with pytest.raises(HeldoutError, match=cause):
        TASKS[name]


def test_the_config_refuses_misspelt_names_and_imports_nothing():
    with pytest.raises(HeldoutError, match=r"(?s)'regression'.*'category'"):
        parse_config({"data": {"task": "regresion", "types": {"a": "categry"}}})
    assert parse_config({"data": {"task": "not_yet.TASK"}}).data.task == "not_yet.TASK"


@pytest.mark.parametrize(
    ("registry", "kind"), [(TASKS, Task), (COLUMN_KINDS, ColumnKind), (READERS, Reader)]
)
def test_every_listed_entry_loads(registry, kind):
    assert {type(entry) for entry in registry.values()} == {kind}


def test_few_files_name_a_task():
    files = {
        str(path)
        for path, node in nodes(ast.Constant)
        if node.value in TASKS and path.parts[0] not in ("tasks", "config")
    }
    assert len(files) <= 5, sorted(files)


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
