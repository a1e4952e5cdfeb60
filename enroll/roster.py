"""Reading a roster: a sheet of names, with an optional photo, ID and group for each."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from cascades.errors import LiveRecogError
from enroll.names import folded, tidy_name
from enroll.photos import entries_in, files_under
from enroll.sheets import MAX_ROWS, Table, tables_in

MAX_ID_LENGTH = 40

_TITLE_ROWS = 30  # above the header, at most
_RUNS_ON = re.compile(r"\n.*[\n,;\t]")
_TOTAL = re.compile(r"total[\W\d]*", re.IGNORECASE)
_WHO = "(?:student|employee|member|staff|person|attendee|guest|participant|badge|ticket)"
_HEADINGS = {
    "name": f"(?:full|display|{_WHO})?names?",
    "first": "firstname|first|givenname|forename",
    "last": "lastname|last|familyname|surname",
    "photo": "(?:photo|picture|image)s?(?:file|path)?(?:name)?|file(?:name)?",
    "id": f"{_WHO}?id(?:no|number)?|(?:{_WHO}|roll|registration|admission)(?:no|number)",
    "group": "(?:group|team|class|department)(?:name)?",
}


@dataclass(frozen=True)
class Entry:
    """One row, as typed. None stands for a column that the sheet does not have."""

    row: int
    name: str
    photo: str = ""
    roster_id: str = ""
    group: str | None = None
    note: str = field(default="", compare=False)
    """On the first row: what of the file was not read."""


class _Header(NamedTuple):
    tab: str
    row: int
    cells: list[str]
    columns: dict[str, int]
    below: Table


def read_roster(content: bytes, shown_as: str) -> list[Entry]:
    try:
        headed = [found for tab, table in tables_in(content) for found in _headers(tab, table)]
        if not headed:
            raise LiveRecogError('no column is headed "Name". Add that above the names.')
        header = max(
            headed, key=lambda found: (len(found.columns), len(found.cells) * (not found.tab))
        )
        entries = list(islice(_entries(header), MAX_ROWS + 1))
        if len(entries) > MAX_ROWS:
            raise LiveRecogError(f"it has more than {MAX_ROWS:,} rows. Split it up.")
        if not entries:
            raise LiveRecogError("there is nobody below its header. Add a row for each person.")
    except LiveRecogError as error:
        raise LiveRecogError(f"Cannot use {shown_as}: {error}") from None
    used = header.columns.values()
    unread = [
        f"column {cell}" for n, cell in enumerate(header.cells) if cell.strip() and n not in used
    ]
    unread += dict.fromkeys(f"tab {found.tab}" for found in headed if found.tab != header.tab)
    note = f"Not read from {shown_as}: {', '.join(unread)}."[:400] * bool(unread)
    return [replace(entries[0], note=note), *entries[1:]]


def _headers(tab: str, table: Table) -> Iterator[_Header]:
    """Each row that could be the header."""
    top = list(islice(table, _TITLE_ROWS))
    for row, cells in enumerate(top, 1):
        words = [
            re.sub(r"[\W_]", "", folded(re.sub(r"\([^)]*\)", "", cell[:80]))) for cell in cells
        ]
        columns = {
            heading: column
            for heading, pattern in _HEADINGS.items()
            for column, word in reversed(list(enumerate(words)))
            if re.fullmatch(pattern, word)
        }
        if "name" in columns or {"first", "last"} <= columns.keys():
            yield _Header(tab, row, cells, columns, chain(top[row:], table))


def _entries(header: _Header) -> Iterable[Entry]:
    columns = header.columns
    # Beside only one of the halves of a name, a column headed "Name" is the other half.
    halves = [heading for heading in ("first", "name", "last") if heading in columns]
    parts = ["name"] if len(halves) == 3 else halves
    for row, cells in enumerate(header.below, header.row + 1):
        if not header.tab and any(
            _RUNS_ON.search("".join(cells[n : n + 1])) for n in columns.values()
        ):
            raise LiveRecogError(f"row {row} runs into the next. Close its quotation mark.")
        own = {
            heading: " ".join("".join(cells[column : column + 1]).split())
            for heading, column in columns.items()
        }
        name = " ".join(own[part] for part in parts).strip()
        if any(own.values()) and cells != header.cells and not _TOTAL.fullmatch(name):
            yield Entry(row, name, own.get("photo", ""), own.get("id", ""), own.get("group"))


def tidy_detail(typed: str, what: str, most: int) -> str | None:
    """An ID or a group, which follows the rules for names. None if it is blank."""
    if len(typed) > most:
        raise LiveRecogError(f"The {what} is too long. Use at most {most} characters.")
    try:
        return tidy_name(typed) if typed else None
    except LiveRecogError as error:
        raise LiveRecogError(str(error).replace("The name", f"The {what}")) from None


class PhotoIndex:
    """Finds the file that a cell means, whatever its letter case, folder or missing extension."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = {}
        for path in paths:
            for key in {folded(PureWindowsPath(path).name), folded(PureWindowsPath(path).stem)}:
                self._paths.setdefault(key, []).append(path)

    def find(self, cell: str) -> str:
        wanted = [folded(part) for part in PureWindowsPath(cell).parts] or [""]
        paths = self._paths.get(wanted[-1], [])
        in_folder = [p for p in paths if folded(PureWindowsPath(p).parent.name) in wanted[-2:-1]]
        if len(paths := in_folder or paths) == 1:
            return paths[0]
        raise LiveRecogError(
            "several files have that name. Give its folder and extension too."
            if paths
            else "there is no such file. Put it with the sheet, or correct the cell."
        )


class PhotosBeside:
    """A cell is a path from the sheet's folder, or a file's name there or one folder down."""

    def __init__(self, sheet: Path) -> None:
        self._folder = sheet.parent
        self._index: PhotoIndex | None = None

    def find(self, cell: str) -> Sequence[Path]:
        path = self._folder / cell.replace("\\", "/")
        if os.path.exists(path):
            return files_under(path)
        if self._index is None:
            near = entries_in(self._folder)
            for folder in list(filter(Path.is_dir, near)):
                with suppress(LiveRecogError):
                    near += entries_in(folder)
            self._index = PhotoIndex(map(str, filter(Path.is_file, near)))
        return [Path(self._index.find(cell))]
