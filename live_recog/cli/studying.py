"""The commands that study a gallery or a folder of people: evaluate and report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from live_recog.cli import options
from live_recog.cli.options import DetectorName, FeaturesName, open_session
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import count, progress, say

if TYPE_CHECKING:
    from live_recog.api import Session
    from live_recog.faceset import FaceSet

_MOST_LINES = 15


def evaluate(
    folder: Annotated[
        Path | None, Argument(help="One subfolder a person. Else the gallery.")
    ] = None,
    as_json: options.Json = False,
    cropped: options.Cropped = False,
    strictness: options.Strictness = None,
    detector: options.Detector = DetectorName.cascade,
    yunet_model: options.YunetModel = None,
    features: options.Features = FeaturesName.texture,
    gallery: options.GalleryFile = None,
) -> None:
    """Measure how often your people are named, and how often strangers would be."""
    from live_recog.recognition import evaluation

    session = open_session(gallery, detector, yunet_model, strictness, features)
    faces = _load(session, folder, cropped)
    percent, found = faces.strictness, evaluation.evaluate(faces)
    strays = evaluation.stray_snapshots(faces, session.looker.model)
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


def report(
    output: Annotated[Path, Option(metavar="PAGE.html", help="The page to write.")],
    tree: Annotated[
        Path | None, Option(metavar="FOLDER", help="Study these, not the gallery.")
    ] = None,
    cropped: options.Cropped = False,
    probe: Annotated[
        list[Path] | None, Option(metavar="PHOTO", help="Photos to rebuild and match, face or not.")
    ] = None,
    more_probes: Annotated[list[Path] | None, Argument(metavar="[PHOTO]...", hidden=True)] = None,
    components: Annotated[
        tuple[int, int], Option(metavar="A B", help="The two to plot people on.")
    ] = (5, 6),
    force: options.Force = False,
    gallery: options.GalleryFile = None,
) -> None:
    """Write one HTML page of eigenface studies."""
    from live_recog.report.page import render_page
    from live_recog.report.probes import read_probe

    session = open_session(gallery)
    photos = (probe or []) + (more_probes or [])
    target = Output(output, "report", force, session.gallery.path, *photos)
    probes = [read_probe(photo, session.looker, cropped) for photo in photos]
    page = render_page(_load(session, tree, cropped), probes, session.looker, components)
    with target.draft() as draft, draft.open("a", encoding="utf-8") as file:
        file.write(page)
    say(f"Wrote {output.absolute()}")


def _load(session: "Session", tree: Path | None, cropped: bool) -> "FaceSet":
    from enroll.tree import people_in
    from live_recog.faceset import FaceSet

    if tree is None:
        return FaceSet.of_gallery(session.refitter)
    with progress("Reading", sum(map(len, people_in(tree).values()))) as step:
        faces = FaceSet.of_tree(tree, session.looker, session.refitter, cropped, step)
    for note in faces.skipped:
        say(f"Skipped {note.source}: {note.text}")
    return faces


def _section(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}", *lines[:_MOST_LINES], sep="\n  ")
    if len(lines) > _MOST_LINES:
        print(f"  and {len(lines) - _MOST_LINES} more (see --json)")
