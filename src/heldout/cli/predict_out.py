"""Write predictions in the format that a file's suffix names, over nothing but earlier ones."""

import csv
import gzip
import io
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from heldout.errors import HeldoutError
from heldout.report.tables import to_csv
from heldout.study.files import write_whole
from heldout.study.fingerprints import file_hash, fingerprint
from heldout.study.layout import StudyPaths

SHEET_ROWS = 2**20 - 1


def _to_tsv(frame: pd.DataFrame) -> bytes:
    source, text = to_csv(frame).decode(), io.StringIO()
    quoting: Any = csv.QUOTE_ALL if "\r" in source else csv.QUOTE_MINIMAL
    rows = csv.reader(io.StringIO(source, newline=""))
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=quoting).writerows(rows)
    return text.getvalue().encode()


def _to_xlsx(frame: pd.DataFrame) -> bytes:
    from openpyxl.utils.exceptions import IllegalCharacterError

    remedy = "Write a .csv or .parquet file instead."
    if len(frame) > SHEET_ROWS:
        raise HeldoutError(f"A sheet holds at most {SHEET_ROWS:,} rows.", remedy)
    with pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl") as writer:
        try:
            frame.to_excel(writer, sheet_name="predictions", index=False)
        except IllegalCharacterError:
            raise HeldoutError(
                "A sheet cannot hold a label's control characters.", remedy
            ) from None
        for cell in (cell for row in writer.sheets["predictions"].rows for cell in row):
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Otherwise "=1+1" is a formula, and "#N/A" an error.
    return content.getvalue()


def _to_json(frame: pd.DataFrame, lines: bool = False) -> bytes:
    options = {"double_precision": 15, "force_ascii": False}
    return str(frame.to_json(orient="records", lines=lines, **options)).encode()  # type: ignore[call-overload]


WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".csv.gz": lambda frame: gzip.compress(to_csv(frame), mtime=0),
    ".tsv": _to_tsv,
    ".tsv.gz": lambda frame: gzip.compress(_to_tsv(frame), mtime=0),
    ".xlsx": _to_xlsx,
    ".parquet": lambda frame: frame.to_parquet(index=False),
    ".json": _to_json,
    ".jsonl": lambda frame: _to_json(frame, lines=True),
    ".txt": to_csv,
}


def writer_for(out: Path) -> Callable[[pd.DataFrame], bytes]:
    for suffix, writer in WRITERS.items():
        if out.name.lower().endswith(suffix) or not out.suffix:
            return writer
    raise HeldoutError(
        f"heldout cannot write a file such as {out.name}.",
        f"End its name in one of: {', '.join(WRITERS)}",
    )


def write_predictions(content: bytes, out: Path, paths: StudyPaths) -> None:
    out = out.resolve()
    if out.is_file() and out.stat().st_size == len(content) and out.read_bytes() == content:
        pass
    elif not os.path.lexists(out) or _receipt(out, paths).exists():
        write_whole(out, content)
    else:
        raise HeldoutError(
            f"--out would overwrite {out}, which is not an unchanged output of `heldout predict`.",
            "Name another file, or delete that one first.",
        )
    with suppress(OSError):  # A study that is read-only predicts all the same.
        write_whole(_receipt(out, paths), b"")


def _receipt(out: Path, paths: StudyPaths) -> Path:
    return paths.work / "predicted" / fingerprint(os.path.relpath(out), file_hash(out))
