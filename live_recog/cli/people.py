"""The people command, and the commands under it."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.terminal import agrees, count, say

if TYPE_CHECKING:
    from enroll.gallery import Gallery
    from enroll.people import Person

app = typer.Typer(
    help="List, rename, merge, repair, forget, back up and export people.", rich_markup_mode=None
)


@app.command("list")
def list_people(as_json: options.Json = False, gallery: options.GalleryFile = None) -> None:
    """List everyone who is enrolled."""
    opened = options.open_bare_gallery(gallery)
    people = opened.people()
    if as_json:
        print(json.dumps([_as_json(person) for person in people]))
        return
    for person in people:
        briefly = ", just for today" * bool(person.expires)
        briefly += f", {len(person.set_aside)} set aside" * bool(person.set_aside)
        briefly += f", ID {person.roster_id}" * bool(person.roster_id)
        briefly += f", {person.group}" * bool(person.group)
        print(f"{person.name}  ({count(len(person.snapshot_ids), 'snapshot')}{briefly})")
    if not people:
        say(f"Nobody is enrolled in {opened.path}. Run: live-recog enroll NAME")


def _as_json(person: Person) -> dict[str, object]:
    fields = {"name": person.name, "snapshots": len(person.snapshot_ids)}
    return fields | {"id": person.roster_id, "group": person.group} if person.listed else fields


@app.command()
def rename(old: str, new: str, gallery: options.GalleryFile = None) -> None:
    """Change a person's name."""
    opened = options.open_bare_gallery(gallery)
    before = opened.person(old).name
    opened.rename(old, new)
    print(f"Renamed {before} to {opened.person(new).name}.")


@app.command()
def merge(
    source: Annotated[str, Argument(metavar="FROM", help="The name that goes.")],
    into: Annotated[str, Argument(metavar="INTO", help="The name that stays.")],
    yes: options.Yes = False,
    gallery: options.GalleryFile = None,
) -> None:
    """Make two names one person, with the snapshots and visits of both."""
    from live_recog.recognition.corrections import Unconfirmed

    session = options.open_session(gallery)
    source, into = session.gallery.person(source).name, session.gallery.person(into).name
    try:
        session.merge(source, into, confirmed=yes)
    except Unconfirmed as doubt:
        if not agrees(f"{doubt} Merge them anyway?"):
            raise LiveRecogError(f"{doubt} If they are one person, add --yes.") from None
        session.merge(source, into, confirmed=True)
    print(f"Merged {source} into {into}.")


@app.command()
def snapshots(
    name: str,
    as_json: options.Json = False,
    output: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write them to a new folder, as ID.png.")
    ] = None,
    gallery: options.GalleryFile = None,
) -> None:
    """List a person's snapshots, and point out any that show someone else."""
    from enroll.tree import export_pictures

    found = options.open_session(gallery).snapshots(name)
    if output:
        export_pictures({f"{snapshot.id}.png": snapshot.grey for snapshot in found}, output)
        say(f"Wrote {count(len(found), 'snapshot')} to {output}.")
    if as_json:
        print(json.dumps([snapshot.to_json() for snapshot in found]))
        return
    for snapshot in found:
        notes = ", seems to show someone else" * snapshot.stray
        notes += ", set aside by a correction" * snapshot.set_aside
        print(f"{snapshot.id}  (take {snapshot.take + 1}{notes})")


@app.command()
def remove_snapshot(
    ids: Annotated[
        list[int], Argument(metavar="ID...", min=0, max=2**63 - 1, help="From people snapshots.")
    ],
    gallery: options.GalleryFile = None,
) -> None:
    """Erase snapshots."""
    options.open_bare_gallery(gallery).remove_snapshots(set(ids))
    print(f"Removed {count(len(set(ids)), 'snapshot')}.")


@app.command()
def forget(
    name: str,
    yes: options.Yes = False,
    gallery: options.GalleryFile = None,
) -> None:
    """Erase a person, their snapshots and their visits."""
    opened = options.open_bare_gallery(gallery)
    person = opened.person(name)
    if not yes:
        if not sys.stdin.isatty():
            raise LiveRecogError(
                f"Forgetting {person.name} cannot be undone. Add --yes to go ahead."
            )
        snapshots = count(len(person.snapshot_ids), "snapshot")
        typer.confirm(f"Erase {person.name} and their {snapshots} for good?", abort=True, err=True)
    opened.forget(name)
    print(f"Forgot {person.name}.")


@app.command()
def backup(
    file: Annotated[Path, Argument(help="A new file.")], gallery: options.GalleryFile = None
) -> None:
    """Copy the gallery, even while it is in use."""
    opened = _with_people(gallery)
    opened.database.back_up(file)
    print(f"Backed up {opened.path} to {file}.")


@app.command()
def export(
    folder: Annotated[Path, Argument(help="A new folder.")], gallery: options.GalleryFile = None
) -> None:
    """Write the snapshots as a tree that enroll --tree reads."""
    from enroll.tree import export_tree

    opened = _with_people(gallery)
    print(f"Exported {count(export_tree(opened, folder), 'snapshot')} to {folder}.")
    if guests := sum(bool(person.expires) for person in opened.people()):
        say(f"Left out {count(guests, 'visitor')} who chose to be kept just for today.")


def _with_people(path: Path | None) -> Gallery:
    opened = options.open_bare_gallery(path)
    if not opened.people():
        raise LiveRecogError(f"Nobody is enrolled in {opened.path}. Check --gallery.")
    return opened
