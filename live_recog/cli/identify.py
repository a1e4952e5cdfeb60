"""The identify command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.terminal import one_line, say

if TYPE_CHECKING:
    from live_recog.results import Sighting
    from live_recog.session import Session


@options.with_session("allow_pictures")
def identify(
    session: Session,
    photos: Annotated[list[str], Argument(metavar="PHOTO...", help="Photos, or folders of them.")],
    as_json: options.Json = False,
    cropped: options.Cropped = False,
    output: Annotated[Path | None, Option(metavar="FOLDER", help="Write labelled copies.")] = None,
) -> None:
    """Say who is in each photo."""
    from enroll.intake import VIDEO_SUFFIXES
    from enroll.photos import files_under
    from live_recog.results import PhotoJson

    sources: list[str] = []
    for photo in photos:
        sources += map(str, files_under(Path(photo))) if photo and Path(photo).is_dir() else [photo]
    if not sources:
        raise LiveRecogError("There are no photos there. Check the path.")
    if not session.refitter.fresh().names:
        say(f"Nobody is enrolled in {session.gallery.path}. Run: live-recog enroll NAME PHOTO")
    if output:
        output.mkdir(mode=0o700, parents=True, exist_ok=True)
    failed = False
    for source, found in zip(sources, session.identify_many(sources, cropped), strict=True):
        if isinstance(found, LiveRecogError):
            failed = True
            is_video = Path(source).suffix.lower() in VIDEO_SUFFIXES
            say(f"{source} is a video. Use: live-recog run --source" if is_video else str(found))
            if as_json:
                print(json.dumps({**PhotoJson(source=source, faces=[]), "error": str(found)}))
            continue
        if as_json:
            print(json.dumps(PhotoJson(source=source, faces=[face.to_json() for face in found])))
        else:
            print(one_line(f"{source}: {', '.join(map(_describe, found)) or 'no face'}"))
        if output:
            _write_labelled(Path(source), found, output)
    if failed:
        raise SystemExit(1)


def _describe(face: Sighting) -> str:
    from live_recog.overlay.labels import caption

    sure = f" ({min(face.confidence, 0.99):.0%})" if face.name and face.confidence else ""
    return caption(face) + sure


def _write_labelled(photo: Path, faces: list[Sighting], folder: Path) -> None:
    """Never over an existing file: it may be the photo itself, or another of the same name."""
    from PIL import Image

    from enroll.photos import read_photo
    from enroll.private_files import new_private_file
    from live_recog.overlay.labels import draw_labels

    target, number = folder / f"{photo.stem}.jpg", 1
    while target.exists():
        number += 1
        target = folder / f"{photo.stem}-{number}.jpg"
    labelled = draw_labels(read_photo(photo, "RGB")[:, :, ::-1], faces)
    try:
        with new_private_file(target) as file:
            Image.fromarray(labelled[:, :, ::-1]).save(file, "JPEG", quality=92)
    except OSError as error:
        raise LiveRecogError(f"Cannot write {target}: {error.strerror}. Check the disk.") from None
