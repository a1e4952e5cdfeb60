"""Spreadsheets as people save them, read as text; and CSV that a spreadsheet opens safely."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import TextIO

from cascades.errors import LiveRecogError

MAX_SHEET_BYTES = 10_000_000
MAX_ROWS = 100_000

_MAX_UNPACKED_BYTES = 100_000_000
_MAX_COLUMNS = 100  # later ones are not read
# A list of names is too short to tell one code page from another, so only the Western one is read.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_GARBLED = re.compile(
    "[^\0-\x7f]{4}|[\ufffd£¥¯³¹¿][a-z]|[a-z][\ufffd£¥¯³¹¿ŽŸŒ‡†]"
)  # as others then look
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"  # which is also how a workbook with a password starts
# A cell that starts with one of these, or its full-width form, is run as a formula.
_FORMULA_STARTS = tuple("=+-@\t\r\uff1d\uff0b\uff0d\uff20")

Table = Iterator[list[str]]


def tables_in(content: bytes) -> Iterator[tuple[str, Table]]:
    """Each tab of a workbook with its title, or a text file as read with each usual separator.

    A fault is a `LiveRecogError` that leaves naming the file to the caller.
    """
    if len(content) > MAX_SHEET_BYTES:
        raise LiveRecogError(f"it is larger than {MAX_SHEET_BYTES // 10**6} MB. Split it up.")
    if content.startswith(_OLD_EXCEL):
        raise LiveRecogError("it is an old or locked Excel file. Save it as .xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        return ((title, iter(rows)) for title, rows in _workbook(content).items())
    import chardet

    encoding = chardet.detect(content, max_bytes=MAX_SHEET_BYTES, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    if encoding is None:
        raise LiveRecogError("it is not a spreadsheet. Save it as CSV or .xlsx.")
    text = content.decode(encoding, errors="replace")
    if not encoding.lower().startswith("utf") and _GARBLED.search(text):
        raise LiveRecogError("its letters cannot be read for sure. Save it as CSV UTF-8 or .xlsx.")
    return (("", _separated(text, separator)) for separator in "\t;,")


def _separated(text: str, separator: str) -> Table:
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        yield from (row[:_MAX_COLUMNS] for row in rows)
    except csv.Error as error:
        raise LiveRecogError(f"it is damaged ({error}). Look for a stray quotation mark.") from None


def _workbook(content: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise LiveRecogError("it holds too much. Copy the list into a new workbook.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            tables, left = {}, 2 * MAX_ROWS
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs misstate them
                rows = [row[:_MAX_COLUMNS] for row in islice(sheet.iter_rows(), left)]
                tables[sheet.title] = [
                    [_as_shown(c.value, c.number_format) for c in row] for row in rows
                ]
                left -= len(rows)
            return tables
    except zipfile.BadZipFile, OSError, LookupError, ValueError, TypeError, SyntaxError:
        raise LiveRecogError("it is damaged, or not an Excel workbook. Save it as .xlsx.") from None


def _as_shown(value: object, number_format: str | None) -> str:
    """Excel stores the ID 0042 as 42, with the format 0000."""
    if isinstance(value, int | float) and float(value).is_integer():
        padded = number_format and set(number_format) == {"0"}
        return str(int(value)).zfill(len(str(number_format)) if padded else 0)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], file: TextIO) -> None:
    """Open `file` with `encoding="utf-8-sig"` and `newline=""`: Excel needs the byte-order mark."""
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    for row in (header, *rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        )
