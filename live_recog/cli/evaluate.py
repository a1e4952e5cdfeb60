"""The evaluate command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from live_recog.cli import options
from live_recog.cli.terminal import count, progress, say

if TYPE_CHECKING:
    from live_recog.recognition.labelled_faces import LabelledFaces
    from live_recog.session import Session

_MOST_LINES = 15


@options.with_session("allow_pictures")
def evaluate(
    session: Session,
    folder: Annotated[
        Path | None, Argument(help="One subfolder a person. Else the gallery.")
    ] = None,
    as_json: options.Json = False,
    cropped: options.Cropped = False,
) -> None:
    """Measure how often your people are named, and how often strangers would be."""
    from live_recog.recognition import evaluation

    faces = load_faces(session, folder, cropped)
    percent, found = faces.strictness, evaluation.evaluate(faces)
    strays = evaluation.stray_snapshots(faces, session.analyser.model)
    members, strangers = len(found.members), len(found.strangers)
    if as_json:
        summary = {
            "people": len(faces.names),
            "strictness": percent,
            "tested": members,
            "named": found.named,
            "wrongly_named": found.wrongly_named,
            "tested_as_strangers": strangers,
            "strangers_named": found.strangers_named,
            "confusions": found.confusions,
            "retake": found.retake,
            "strays": strays,
        }
        print(json.dumps(summary))
        return
    print(f"People: {len(faces.names)}. Snapshots: {len(faces.people)}. Strictness: {percent:g}%.")
    print("Each is tested without itself and its near-copies, then without its person.\n")
    for title, part, whole, needs in (
        ("Named rightly", found.named, members, "snapshots from a second sitting"),
        ("Named wrongly", found.wrongly_named, members, "snapshots from a second sitting"),
        ("Strangers named", found.strangers_named, strangers, "a second person"),
    ):
        figure = (
            f"{part / whole:6.1%}  ({part} of {whole})" if whole else f"not measured: needs {needs}"
        )
        print(f"{title:17}{figure}")
    _section(
        "Confused",
        [
            f"{who} was called {other} in {count(n, 'snapshot')}"
            for who, other, n in found.confusions
        ],
    )
    _section(
        "Snapshots that seem to show someone else",
        [
            f"{name}: if so, run live-recog people remove-snapshot {' '.join(map(str, ids))}"
            for name, ids in strays.items()
        ],
    )
    _section("Worth retaking", [f"{name}: {why}" for name, why in found.retake.items()])


def load_faces(session: Session, tree: Path | None, cropped: bool) -> LabelledFaces:
    from enroll.tree import people_in
    from live_recog.recognition.labelled_faces import LabelledFaces

    if tree is None:
        return LabelledFaces.of_gallery(session.refitter)
    with progress("Reading", sum(map(len, people_in(tree).values()))) as step:
        faces = LabelledFaces.of_tree(tree, session.analyser, session.refitter, cropped, step)
    for note in faces.skipped:
        say(f"Skipped {note.source}: {note.text}")
    return faces


def _section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}", *lines[:_MOST_LINES], sep="\n  ")
    if len(lines) > _MOST_LINES:
        print(f"  and {len(lines) - _MOST_LINES} more (see --json)")
