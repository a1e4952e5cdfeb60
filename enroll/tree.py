"""A tree of photos with one folder a person: reading one, and exporting a gallery as one."""

import re
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.names import name_key, tidy_name
from enroll.photos import entries_in, files_under

# What some file system forbids or hides is written as %XX, as in a URL.
_UNSAFE = re.compile(
    r'[%/\\:*?"<>|]|^[._@]|\.$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|\w*thumbs\.db|desktop\.ini).',
    re.IGNORECASE,
)
_MAX_FOLDER_BYTES = 255
_NAME_FILE = ".name"  # holds a name that is too long for a folder


def folder_name(name: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), name)


def people_in(tree: Path) -> dict[str, list[Path]]:
    """Each person's files. Folders whose names are one person's are joined."""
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
        raise LiveRecogError(
            f"{tree} has no subfolders. Put each person's photos in a folder with their name."
        )
    return people


def export_tree(gallery: Gallery, tree: Path) -> int:
    """Write snapshots as PNGs that only their owner can read, and return how many there were.

    Guests are left out, because a picture file cannot expire.
    """
    written = 0
    try:
        if tree.exists() and any(tree.iterdir()):
            raise LiveRecogError(f"{tree} is not empty. Choose a new folder.")
        tree.mkdir(mode=0o700, parents=True, exist_ok=True)
        for person in gallery.people():
            if person.expires:
                continue
            fits = len(folder_name(person.name).encode()) <= _MAX_FOLDER_BYTES
            folder = tree / (folder_name(person.name) if fits else f"%person {person.id}")
            folder.mkdir(mode=0o700)
            if not fits:
                (folder / _NAME_FILE).write_text(person.name, "utf-8")
            for number, snapshot_id in enumerate(person.snapshot_ids, 1):
                Image.fromarray(gallery.portrait(snapshot_id).grey).save(folder / f"{number}.png")
                written += 1
    except OSError as error:
        raise LiveRecogError(
            f"Cannot write {tree}: {error.strerror}. Choose another place."
        ) from None
    return written
