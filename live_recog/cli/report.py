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

    session = options.open_session(gallery)
    photos = (probe or []) + (more_probes or [])
    target = Output(output, "report", force, session.gallery.path, *photos)
    probes = [read_probe(photo, session.analyser, cropped) for photo in photos]
    page = render_page(load_faces(session, tree, cropped), probes, session.analyser, components)
    with target.draft() as draft, draft.open("a", encoding="utf-8") as file:
        file.write(page)
    say(f"Wrote {output.absolute()}")
