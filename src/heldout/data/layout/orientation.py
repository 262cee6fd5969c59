"""Matrices with a column for each sample and a row for each gene, taxon or peak."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from heldout.config.data import DataConfig
from heldout.data.layout.sample_names import SAMPLE, loosely
from heldout.data.limits import MAX_COLUMNS, refuse_oversize
from heldout.data.names import fold, listing
from heldout.data.numbers import NO_NUMBER, is_number, number
from heldout.data.raw import Cells, RawTable, distinct_names, spell_unmistakably, texts, unstacked

_SHEET_COLUMNS, _ANNOTATION_COLUMNS, _SAMPLE_CELLS = 100, 15, 200


def has_samples_in_columns(
    raw: RawTable, config: DataConfig, expected: Collection[str], sheet: RawTable | None
) -> bool:
    """Whether the names to expect run down the first column, or a sheet's samples along the top."""
    if len(raw.names) < 2 or not len(raw):
        return False
    if config.transpose is not None:
        return config.transpose
    if _sample_names(raw, sheet)[1]:
        return True
    wanted = set(map(fold, expected)) - set(map(fold, config.join_columns))
    if len(wanted) < 5:  # A few numbers are the positions of columns, which any cell may equal.
        wanted = {name for name in wanted if not is_number(name)}
    along = len(wanted.intersection(map(fold, raw.names))) if wanted else 0
    if along == len(wanted) or len(raw) > MAX_COLUMNS:
        return False
    down = set(map(fold, texts(raw.columns[0])))
    return len(wanted & down) > along and 2 * len(down) > len(raw)


def transposed(raw: RawTable, config: DataConfig, sheet: RawTable | None) -> RawTable:
    """The first column names the features, and the header becomes a column of samples."""
    raw = _without_remarks(raw)
    names, columns = raw.names, raw.columns
    heading, listed = _sample_names(raw, sheet)
    if listed and _is_numbered(raw):
        names, columns = [texts(c[:1])[0] for c in columns], [c[1:] for c in columns]
    features = texts(columns[0])
    has_features = loosely(names[0]) not in listed and _are_names(features)
    if not has_features:
        features = [str(n) for n in range(1, len(features) + 1)]
    samples = range(has_features, len(names))
    annotations = _annotations(samples, names, columns, listed)
    kept = [index for index in samples if index not in annotations]
    refuse_oversize(len(kept), len(features))
    turned = _turned([columns[index] for index in kept])
    notes = [f"Took the {len(kept):,} columns to be samples (`data.transpose`)."]
    if annotations:
        notes.append(f"Passed over the annotations {listing([names[i] for i in annotations])}.")
    if listed or not _is_numbered(raw):
        features = [(*config.join_columns, heading)[0], *features]
        turned = [pa.array([names[index] for index in kept], pa.string()), *turned]
    notes = notes[1:] if config.transpose else notes
    return RawTable(distinct_names(features), turned, notes=(*raw.notes, *notes))


def _is_numbered(raw: RawTable) -> bool:
    return all(name == str(n) for n, name in enumerate(raw.names, 1))


def _sample_names(raw: RawTable, sheet: RawTable | None) -> tuple[str, set[str]]:
    """The sheet's column that lists the table's headings rather than its rows, and those headings.

    A header of numbers looks like data, so without a header the first row is tried.
    """
    headings, none = raw.names, (SAMPLE, set[str]())
    if sheet is None or len(sheet) > MAX_COLUMNS:
        return none
    if _is_numbered(raw):
        if is_number(texts(raw.columns[0][:1])[0]):
            return none
        headings = [texts(column[:1])[0] for column in raw.columns]
    along = set(map(loosely, headings))
    if 2 * len(along) <= len(headings):
        return none
    for name, column in zip(sheet.names, sheet.columns[:_SHEET_COLUMNS], strict=False):
        listed = set(map(loosely, texts(column))) - {""}
        shared = listed & along
        if 2 * len(listed) <= len(sheet) or len(shared) < max(3, min(len(listed), len(along)) / 2):
            continue
        # A sheet's row numbers may well equal wavelengths or item numbers.
        by_chance = len(raw) == len(sheet) and all(map(is_number, shared))
        down = listed.intersection(map(loosely, texts(raw.columns[0][:MAX_COLUMNS])))
        if not by_chance and len(down) < len(shared):
            return SAMPLE if name.isdigit() or name.startswith("unnamed ") else name, shared
    return none


def _are_names(cells: list[str]) -> bool:
    """Words, numeric codes, or a scale such as wavelengths; otherwise a sample's values."""
    if any(not is_number(cell) and cell.casefold() not in NO_NUMBER for cell in cells):
        return 2 * len(set(cells)) > len(cells)
    steps = np.diff(np.array([number(cell) or number(cell, ",") or 0 for cell in cells]))
    codes = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    return codes or bool((steps > 0).all() or (steps < 0).all())


def _without_remarks(raw: RawTable) -> RawTable:
    """Only the last lines may be ragged, as is the one that ends a GEO series matrix."""
    end = len(raw)
    while end - 1 in raw.ragged and not texts(raw.columns[1][end - 1 : end])[0]:
        end -= 1
    if raw.ragged and min(raw.ragged) < end:
        raise raw.ragged[min(raw.ragged)]
    return replace(raw, columns=[column[:end] for column in raw.columns], ragged={})


def _annotations(
    samples: range, names: list[str], columns: list[Cells], listed: set[str]
) -> list[int]:
    """Columns at either end that hold words where the samples hold numbers, or the reverse."""

    def share_of_words(cells: Cells) -> float:
        sample = texts(cells[:: 1 + len(cells) // _SAMPLE_CELLS])
        words = [not is_number(cell) for cell in sample if cell.casefold() not in NO_NUMBER]
        return sum(words) / len(words) if words else np.nan

    known = [index for index in samples if loosely(names[index]) in listed] or list(samples)
    usual = share_of_words(columns[known[len(known) // 2]])
    ends = sorted({*samples[:_ANNOTATION_COLUMNS], *samples[-_ANNOTATION_COLUMNS:]})
    others = [index for index in ends if loosely(names[index]) not in listed]
    return [index for index in others if abs(share_of_words(columns[index]) - usual) > 0.5]


def _turned(columns: list[Cells]) -> list[Cells]:
    if all(isinstance(column, np.ndarray) for column in columns):
        return list(np.column_stack(columns))
    chunks: list[Cells] = []
    for column in columns:
        if isinstance(column, np.ndarray):
            column = pa.array(map(spell_unmistakably, column.tolist()), pa.string())
        chunks += getattr(column, "chunks", [column])
    return unstacked(pa.concat_arrays(chunks), len(columns[0]))
