"""The report command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from live_recog.cli import options
from live_recog.cli.evaluate import load_faces
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import say


def report(
    output: Annotated[Path, Option(metavar="PAGE.html", help="The page to write.")],
    tree: Annotated[
        Path | None, Option(metavar="FOLDER", help="Study these, not the gallery.")
    ] = None,
    cropped: options.Cropped = False,
    probe: Annotated[
        list[Path] | None,
        Option(metavar="PHOTO", help="Photos, or a folder of them, to rebuild and match."),
    ] = None,
    more_probes: Annotated[list[Path] | None, Argument(metavar="[PHOTO]...", hidden=True)] = None,
    person: Annotated[
        list[str] | None, Option(metavar="NAME", help="Plot this person. Repeat it for more.")
    ] = None,
    components: Annotated[
        tuple[int, int] | None,
        Option(metavar="A B", help="Two to plot people on. Default: 5 6, or the last two."),
    ] = None,
    force: options.Force = False,
    gallery: options.GalleryFile = None,
) -> None:
    """Write one HTML page of eigenface studies."""
    from live_recog.report.page import render_page
    from live_recog.report.probes import photos_among, read_probes

    session = options.open_session(gallery)
    photos, unstudied = photos_among((probe or []) + (more_probes or []))
    target = Output(output, "report", force, session.gallery.path, *photos, *unstudied)
    probes = read_probes(photos, session.analyser)
    faces = load_faces(session, tree, cropped)
    page = render_page(faces, probes, session.analyser, components, person or (), len(unstudied))
    # A file's name may hold bytes that are not text.
    with target.draft() as draft, draft.open("a", encoding="utf-8", errors="replace") as file:
        file.write(page)
    say(f"Wrote {output.absolute()}")
