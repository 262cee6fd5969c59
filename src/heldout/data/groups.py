"""The groups that the config declares, and others that the columns might hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

import numpy as np

from heldout.config import Config
from heldout.config.data import DataConfig
from heldout.data.columns import Column, as_kind, as_text, by_label
from heldout.data.hashing import cell_hashes, mix
from heldout.data.identifiers import Profile
from heldout.data.names import fold, listing
from heldout.data.table import Grouping, Table
from heldout.errors import HeldoutError
from heldout.stats.arrays import Array

FEWEST_GROUPS = 3
_COLUMNS, _GROUPINGS, _LABELS, _LONGEST_CODE = 30, 24, 200, 200


def group_ids(
    columns: Sequence[Column], config: DataConfig, key: Array, rows: Array
) -> Array | None:
    """A hash for each of `rows`. `columns` and `key` are in the file's order."""
    if config.group_rows:
        block = np.arange(len(key)) // config.group_rows
        return mix(key[:: config.group_rows] + block[:: config.group_rows].astype("u8"))[block][
            rows
        ]
    if not columns:
        return None
    ids, *others = (cell_hashes(_group_labels(column, config), "")[rows] for column in columns)
    for other in others:
        ids = mix(ids) + other
    if len(gaps := np.sort(rows[ids == 0]) + 1):
        raise HeldoutError(
            f"Column {columns[0].name!r} (`data.group`) has no value in row "
            f"{listing(gaps.tolist())}.",
            "Fill it in, or remove these rows. If a blank means the same as the cell above, set "
            "`data.group_fill_down: true`.",
        )
    return ids


def refuse_few_groups(table: Table, config: Config) -> None:
    if table.units.kind != "group":
        return
    needed, folds, why = FEWEST_GROUPS, config.selection.fold_count, ""
    method = config.selection.method or ("cv" if config.selection.folds else "by size")
    if method in ("cv", "nested") and table.units.time is None and table.part is None:
        nested = method == "nested"
        share = config.partition.test
        needed = next(
            groups
            for groups in count(FEWEST_GROUPS)
            if groups - (-(-groups // folds) if nested else max(1, int(groups * share))) >= folds
        )
        why = f" to test on some and fill {folds} folds with the others"
    if (groups := len(np.unique(table.units.ids))) < needed:
        name = f"`{'`, `'.join(config.data.group_columns) or table.schema.group or 'group_rows'}`"
        raise HeldoutError(
            f"{name} has {groups} group{'s' * (groups != 1)}; at least {needed} are needed{why}.",
            "Lower `selection.folds`, or collect more groups."
            if groups >= FEWEST_GROUPS
            else "Name a column with more values as `data.group`, or leave it out. To test on one "
            "of few sites, give its rows to `heldout replicate`.",
        )


def possible_groupings(
    described: Sequence[tuple[Column, Profile]], features: set[str], config: DataConfig
) -> list[Grouping]:
    """Those that `Table.x` does not show: other columns, parts of codes, and blanks filled down."""

    def found() -> Iterator[Grouping]:
        varied = [(column, seen) for column, seen in described if seen.present >= 4]
        varied.sort(key=lambda pair: (not pair[1].unfit, not pair[0].is_coded))
        for column, seen in islice((pair for pair in varied if not pair[1].constant), _COLUMNS):
            name, blank = (column.name,), np.isnan(column.values)
            if column.name not in features:
                yield Grouping(name, _codes(column.values), seen.unfit == "identifier")
            if blank.mean() >= 0.3 and not blank[0]:
                yield Grouping(name, _codes(_filled(column.values)), fill_down=True)
            elif patterns := _patterns(column):
                text = as_kind(column, "category", config)
                for pattern in patterns:
                    parts = np.unique(_parts(text.labels, pattern), return_inverse=True)[1]
                    if parts.max() + 1 <= len(parts) / 1.05:
                        codes = _codes(by_label(text, parts.tolist()))
                        yield Grouping(name, codes, pattern=pattern)

    kept: list[Grouping] = []
    for grouping in found():
        groups, rows = grouping.codes.max() + 1, (grouping.codes >= 0).sum()
        repeated = FEWEST_GROUPS <= groups <= rows / 1.05
        if repeated and not any(np.array_equal(grouping.codes, each.codes) for each in kept):
            kept.append(grouping)
    return kept[:_GROUPINGS]


def _group_labels(column: Column, config: DataConfig) -> Column:
    """Spellings that differ in case alone are one group: splitting them could leak."""
    column = as_kind(column, "category", config)
    labels, pattern = column.labels, config.group_pattern
    if pattern and not any(map(re.compile(pattern).search, labels)):
        raise HeldoutError(
            f"`data.group_pattern` matches no value of {column.name!r}, as in {column.text(0)!r}.",
            "Correct it: `(.*)_` takes what comes before the last underscore.",
        )
    labels = tuple(map(fold, _parts(labels, pattern) if pattern else labels))
    values = _filled(column.values) if config.group_fill_down else column.values
    return replace(column, values=values, labels=labels)


def _parts(labels: Sequence[str], pattern: str) -> list[str]:
    """What the pattern captures, or else matches. A label that it misses stays whole."""
    matches = map(re.compile(pattern).search, labels)
    return [
        (match and (" ".join(match.groups("")) or match[0]).strip()) or label
        for match, label in zip(matches, labels, strict=True)
    ]


def _patterns(column: Column) -> list[str]:
    """Ways to cut a code in two: at a mark, between letters and digits, or before a last digit."""
    if column.kind == "date" or (column.is_coded and len(column.labels) < 8):
        return []
    if not column.is_coded and not _ends_in_replicate(column.values):
        return []
    labels: Sequence[str] = column.labels or as_text(column, None).labels
    if max(map(len, labels)) > _LONGEST_CODE:
        return []
    labels = [*labels[: _LABELS // 2], *labels[_LABELS // 2 :][-_LABELS // 2 :]]
    if np.median([len(label.split()) for label in labels]) > 5:
        return []
    patterns = []
    for mark in sorted({*re.sub(r"[^\W_]", "", "".join(labels))}):
        times = int(np.quantile([label.count(mark) for label in labels], 0.4))
        mark = re.escape(mark) if mark not in "- " else mark
        field = f"[^{mark}]*"
        if times:
            patterns += [f"(.*){mark}", f"{mark}(.*)"]
        for before in range(1, min(times, 5)):
            patterns.append(f"^((?:{field}{mark}){{{before}}})")
            patterns.append(f"^(?:{field}{mark}){{{before + 1}}}({field})")
        if times > 1:
            patterns.append(f"{mark}({field})")
    if column.is_coded:
        patterns += [r"^(\D*\d+)\D", r"(.*\D)\d+$", r"(\d+)\D*$"]
    patterns += [f"(.*){'.' * digits}$" for digits in (1, 2) if _few_endings(labels, digits)]
    return [p for p in patterns if np.mean([bool(re.search(p, text)) for text in labels]) >= 0.5]


def _ends_in_replicate(values: Array) -> bool:
    """Whether these numbers could be codes such as 3011, 3012 or 301.1, 301.2."""
    distinct = np.unique(some := values[:_LABELS])
    if len(distinct) < max(8, 0.9 * len(some)) or not np.abs(distinct).max() < 1e15:
        return False
    texts = [f"{value:.15g}" for value in distinct]
    return _few_endings(texts, 1) or _few_endings(texts, 2)


def _few_endings(labels: Sequence[str], digits: int) -> bool:
    """The last digits of a counter take every value, and those of a replicate few."""
    endings = {label[-digits:] for label in labels}
    return 2 <= len(endings) <= min(0.6 * 10**digits, len(labels) / 3)


def _filled(values: Array) -> Array:
    above = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.asarray(values[above])


def _codes(values: Array) -> Array:
    return np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1]).astype("i4")
