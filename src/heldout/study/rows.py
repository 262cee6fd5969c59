"""The rows file, by which a row keeps its part through edits of the table.

Like the ledger, it has copies in git's own folder, which no checkout rolls back and which
temporary experiments share.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa

from heldout.config import Config
from heldout.data.table import HOLDOUT, TEST, Table
from heldout.errors import HeldoutError
from heldout.protocol.partition import Assignment
from heldout.protocol.placement import Placement, UnmatchedRowsError, place
from heldout.protocol.register import EXPLORED, NESTED, Recognition, Register, recognise
from heldout.study.codec import load, save
from heldout.study.files import write_whole
from heldout.study.fingerprints import fingerprint
from heldout.study.layout import StudyPaths
from heldout.study.ledger import rows_files, shared_rows_folder

FORMAT = 2


@dataclass(frozen=True)
class RowsFile:
    """Only the rows of a user's file can be edited, so only they must be matched."""

    format: int
    from_file: bool
    register: Register


@dataclass(frozen=True)
class StudyRows:
    """A table's rows in their parts. `file` is what `record` will write to each of `paths`."""

    placement: Placement
    test_explored: int
    file: RowsFile
    paths: list[Path]

    def record(self) -> None:
        """From now on, the rows outside the test part count as explored."""
        content = _bytes(self.file)
        for path in self.paths:
            if not path.exists() or path.read_bytes() != content:
                write_whole(path, content)


def place_rows(table: Table, config: Config, paths: StudyPaths) -> StudyRows:
    try:
        placement, register, explored = place(table, config, _recognised(table, config, paths))
    except UnmatchedRowsError as error:
        raise HeldoutError(
            f"{error.problem} Rows that were explored could become test rows.",
            "If these are the same rows, make fewer changes at once, with a run in between, and "
            f"keep the order of the rows. If this is another table, delete {paths.rows}.",
        ) from None
    # A copy for each draw, so that experiments that run at once overwrite nothing.
    draw = fingerprint(register.marks, config.seed, config.partition.model_dump())
    copies = [shared / f"{draw}.lock"] if (shared := shared_rows_folder(paths)) else []
    file = RowsFile(FORMAT, bool(config.data.path), register)
    return StudyRows(placement, explored, file, [paths.rows, *copies])


def _recognised(table: Table, config: Config, paths: StudyPaths) -> Recognition:
    files = {path: _read(path) for path in rows_files(paths) if path.exists()}
    for register in _by_table([file.register for file in files.values()]):
        # Nobody edits a generator's rows or a bundled table, so those are known by their marks.
        related = config.data.path or {*register.marks} & {*table.schema.marks}
        if related and (found := recognise(table, register)):
            return found
    if paths.rows in files and files[paths.rows].from_file and config.data.path:
        raise UnmatchedRowsError(
            f"The rows of {config.data.path} cannot be matched to those that the study has used."
        )
    earlier = None if files else _from_format_1(config, paths)
    found = recognise(table, earlier) if earlier else None
    found = found or recognise(table, Register.empty(table.schema.marks))
    assert found
    return found


def _by_table(registers: list[Register]) -> Iterator[Register]:
    """The copies that go back to one table, as one."""
    for marks in dict.fromkeys(register.marks for register in registers):
        yield reduce(Register.merged, (each for each in registers if each.marks == marks))


def _from_format_1(config: Config, paths: StudyPaths) -> Register | None:
    """A study without a rows file still has its table and its partitions among its results."""
    stored = sorted(paths.work.glob("collect-*/table.npz"), key=lambda path: path.stat().st_mtime)
    stored = stored or [*paths.store.glob("collect-*/table.npz")]
    if not stored:
        return None
    table = load(stored[-1], Table)
    found = recognise(table, Register.empty(table.schema.marks))
    assert found
    explored = found.register.explored.copy()
    # The outer folds of nested cross-validation published nothing.
    for public in (p for top in (paths.work, paths.store) for p in top.glob("partition-*/public")):
        rows = load(public.with_name("assignment.npz"), Assignment)
        used = np.isin(table.key, rows.key[rows.part <= HOLDOUT])
        if np.array_equal(table.key, rows.key):
            used = rows.part <= HOLDOUT  # Equal rows may lie in different parts.
        explored[found.index[used]] |= EXPLORED if TEST in rows.part else NESTED
    register = found.register
    with suppress(HeldoutError):
        register = place(table, config, found)[1]
    return replace(register, explored=explored)


def _bytes(file: RowsFile) -> bytes:
    save(content := io.BytesIO(), file)
    return bytes(pa.Codec("zstd", 9).compress(content.getvalue(), asbytes=True))


def _read(path: Path) -> RowsFile:
    try:
        with pa.input_stream(path, compression="zstd") as stream:
            file = load(io.BytesIO(stream.read()), RowsFile)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        raise HeldoutError(
            f"{path} is damaged, or is not heldout's record of the study's rows.",
            "Restore it from git. If it is a file of your own, move it.",
        ) from None
    if file.format > FORMAT:
        raise HeldoutError(f"{path} was written by a later heldout.", "Upgrade heldout.")
    return file
