"""A tree of photos with one folder or file a person: reading one, and exporting a gallery."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from urllib.parse import unquote

from PIL import Image

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.names import folded, name_key, tidy_name
from enroll.photos import entries_in, files_under
from enroll.private_files import new_private_file

# What some file system forbids or hides is written as %XX, as in a URL.
_UNSAFE = re.compile(
    r'[%/\\:*?"<>|]|^[._@]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|\w*thumbs\.db|desktop\.ini).',
    re.IGNORECASE,
)
_COPY_MARK = re.compile(r"(?:[ -]+(?:\d+|\([1-9]\d?\)|copy))+$", re.IGNORECASE)
_CAMERAS_OWN = re.compile(
    r"[\W\d]*$|(?:img|dsc[nf]?|pxl|win|image|photo|screenshot|whatsapp image)(?:[ -]*\d|$)",
    re.IGNORECASE,
)
_MAX_FOLDER_BYTES = 255
_NAME_FILE = ".name"  # holds a name that is too long for a folder


def folder_name(name: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)


def people_in(tree: Path) -> dict[str, list[Path]]:
    """Each person's files. Folders whose names are one person's are joined.

    With no subfolders, the files' own names say who is in them.
    """
    people: dict[str, list[Path]] = {}
    spellings: dict[str, str] = {}
    for folder in filter(Path.is_dir, entries_in(tree)):
        try:
            long_name = folder / _NAME_FILE
            typed = long_name.read_text("utf-8") if long_name.exists() else unquote(folder.name)
            name = spellings.setdefault(name_key(typed), tidy_name(typed))
        except LiveRecogError as error:
            raise LiveRecogError(f"Cannot use the folder {str(folder)!r}. {error}") from None
        people.setdefault(name, []).extend(files_under(folder))
    if not people:
        files = entries_in(tree)
        for file, named in zip(files, names_of_files([file.name for file in files]), strict=True):
            if named:
                people.setdefault(spellings.setdefault(name_key(named), named), []).append(file)
    if not people:
        raise LiveRecogError(
            f'{tree} has no subfolders, and no photos named like "First Last.jpg". '
            "Give each person a folder or a file with their name."
        )
    return people


def names_of_files(file_names: Sequence[str]) -> list[str | None]:
    """Who each file is of, or None if a camera named it. "Ada Byron (2).jpg" is of Ada Byron."""

    def tidied(stem: str) -> str | None:
        with suppress(LiveRecogError):
            return None if _CAMERAS_OWN.match(stem) else tidy_name(stem)
        return None

    stems = [unquote(PurePath(name).stem).replace("_", " ").strip() for name in file_names]
    plain, names = set(map(folded, stems)), []
    for stem in stems:
        # "Guest 1" and "Guest 2" are two people, unless there is a plain "Guest" too.
        bare = _COPY_MARK.sub("", stem)
        names.append(tidied(bare if " " in bare or folded(bare) in plain else stem))
    return names


def export_tree(gallery: Gallery, tree: Path) -> int:
    """Write snapshots as PNGs that only their owner can read, and return how many there were.

    Guests are left out, because a picture file cannot expire. So is what a correction set aside.
    """
    written = 0
    with _new_folder(tree):
        for person in gallery.people():
            if person.expires or not person.in_use:
                continue
            fits = len(folder_name(person.name).encode()) <= _MAX_FOLDER_BYTES
            folder = tree / (folder_name(person.name) if fits else f"%person {person.id}")
            pictures = (gallery.portrait(id_).grey for id_ in person.in_use)
            export_pictures({f"{n}.png": grey for n, grey in enumerate(pictures, 1)}, folder)
            if not fits:
                with new_private_file(folder / _NAME_FILE) as file:
                    file.write(person.name.encode())
            written += len(person.in_use)
    return written


def export_pictures(pictures: Mapping[str, Array], folder: Path) -> None:
    """By file name, into a new folder."""
    with _new_folder(folder):
        for file_name, grey in pictures.items():
            with new_private_file(folder / file_name) as file:
                Image.fromarray(grey).save(file, "PNG")


@contextmanager
def _new_folder(folder: Path) -> Iterator[None]:
    try:
        if folder.exists() and any(folder.iterdir()):
            raise LiveRecogError(f"{folder} is not empty. Choose a new folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)  # its folders are named after people
        try:
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)  # all that it holds is this unfinished export
            raise
    except OSError as error:
        raise LiveRecogError(
            f"Cannot write {folder}: {error.strerror}. Choose another place."
        ) from None
