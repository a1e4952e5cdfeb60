"""The enroll command."""

import os
import shlex
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.terminal import agrees, count, progress, say

if TYPE_CHECKING:
    from cascades.face import Portrait
    from live_recog.recognition.enrolment import Enrolment
    from live_recog.session import Session


@options.with_session("strictness", "features", "allow_pictures")
def enroll(
    session: Session,
    name: Annotated[
        str | None, Argument(metavar="NAME", help="An existing name is added to.")
    ] = None,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PHOTO|FOLDER|VIDEO]...", help="With none, the camera guides you."),
    ] = None,
    tree: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="One subfolder, or one First Last.jpg, a person."),
    ] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV or Excel sheet: name, photo, ID and group.")
    ] = None,
    cropped: options.Cropped = False,
    yes: Annotated[
        bool, Option("--yes", help="Add to an existing name even if the face is plainly another.")
    ] = False,
    source: options.SourceText = "0",
    rotate: options.Rotate = 0,
    headless: options.Headless = False,
) -> None:
    """Add a person, from the camera or from photos and videos."""
    from enroll.names import tidy_name
    from enroll.photos import entries_in, files_under
    from enroll.tree import people_in

    if [name, tree, roster].count(None) != 2:
        raise LiveRecogError(
            "Say who to enrol: live-recog enroll NAME [PHOTO ...], --tree FOLDER or --roster FILE."
        )
    # A folder or a file with no extension may share a person's name; a path cannot.
    if name and (Path(name).suffix or Path(name).name != name) and os.path.exists(name):
        raise LiveRecogError(f"The name comes first. Run: live-recog enroll NAME {name}")
    if roster:
        _from_roster(session, roster, cropped, yes)
        return
    if tree:
        people = people_in(tree)
        with progress("Enrolling", sum(map(len, people.values()))) as step:
            first = session.enroll_tree(tree, cropped, step, confirmed=yes)
        used = {photo for photos in people.values() for photo in photos}
        for loose in filter(Path.is_file, entries_in(tree)):
            if loose not in used:
                say(f"Skipped {loose}: it is in nobody's folder. Move it into one.")
        enrolments = [
            _settled(enrolment, partial(session.enroll, who, photos, cropped))
            for enrolment, (who, photos) in zip(first, people.items(), strict=True)
        ]
    elif paths:
        add = partial(session.enroll, name or "", paths, cropped)
        with progress("Enrolling", sum(len(files_under(path)) for path in paths)) as step:
            enrolment = add(step, confirmed=yes)
        enrolments = [_settled(enrolment, add)]
    else:
        name = tidy_name(name or "")
        keep = partial(
            session.add_snapshots, name, _from_camera(session, name, source, rotate, headless)
        )
        enrolments = [_settled(keep(confirmed=yes), keep)]
    for enrolment in enrolments:
        _report(enrolment)
    if not any(enrolment.added or enrolment.restored for enrolment in enrolments):
        if any(enrolment.skipped for enrolment in enrolments):
            raise SystemExit(1)  # each cause has had its line
        raise LiveRecogError("There are no photos or videos there. Check the path.")


def _from_roster(session: Session, sheet: Path, cropped: bool, confirmed: bool) -> None:
    with progress("Enrolling", None) as step:
        rows = session.enroll_roster(sheet, cropped, step, confirmed=confirmed)
    for row in rows:
        if row.problem:
            say(f"Skipped row {row.row}{f' ({row.name})' * bool(row.name)}: {row.problem}")
        if row.note:
            say(f"Row {row.row} ({row.name}): {row.note}")
        if row.photos:
            _report(replace(row.photos, skipped=row.photos.faults))
    outcomes = Counter(row.outcome for row in rows)
    if outcomes["refused"] == len(rows):
        raise SystemExit(1)
    listed = {row.name for row in rows if not row.problem}
    faceless = sum(p.name in listed and not p.snapshot_ids for p in session.people())
    summary = ", ".join(f"{number} {outcome}" for outcome, number in sorted(outcomes.items()))
    print(f"{count(len(rows), 'row')}: {summary}. With no photo yet: {faceless}.")


def _settled(enrolment: Enrolment, add: Callable[..., Enrolment]) -> Enrolment:
    question = f"This is plainly not the {enrolment.name} who is enrolled. Add it to them anyway?"
    return add(confirmed=True) if enrolment.needs_confirmation and agrees(question) else enrolment


def _report(enrolment: Enrolment) -> None:
    for note in enrolment.skipped:
        say(f"Skipped {note.source}: {note.text}")
    if enrolment.added:
        print(f"Enrolled {enrolment.name}: {count(enrolment.added, 'snapshot')} added.", flush=True)
    if enrolment.restored:
        back = count(enrolment.restored, "snapshot")
        print(f"Withdrew a correction: {enrolment.name} has {back} in use again.", flush=True)
    for advice in sorted({note.text for note in enrolment.advice}):
        sources = [note.source for note in enrolment.advice if note.text == advice]
        others = f" and {len(sources) - 1} more" * (len(sources) > 1)
        say(f"Kept {sources[0]}{others}, but a better picture would help ({advice}).")
    if enrolment.resembles:
        say(
            f"{enrolment.name} looks like {enrolment.resembles}, who is also enrolled. If they are "
            "one person, merge them, since a face with two names is often called unknown: "
            f"live-recog people merge {shlex.join([enrolment.name, enrolment.resembles])}"
        )


def _from_camera(
    session: Session, name: str, source: str, rotate: int, headless: bool
) -> list[Portrait]:
    from live_recog.recognition.guided_capture import capture_of, guide
    from live_recog.video.opening import camera_device, open_camera
    from live_recog.video.settings import CameraSettings
    from live_recog.window.screen import ESCAPE, Screen, has_screen
    from live_recog.window.view import draw_guidance

    session.gallery.check_lasting(name)
    capture, said = capture_of(None, session.analyser), ""
    with ExitStack() as stack:
        opened = stack.enter_context(
            closing(open_camera(CameraSettings(source, rotate=rotate), "camera"))
        )
        screen = stack.enter_context(closing(Screen())) if not headless and has_screen() else None
        for result in stack.enter_context(closing(session.watch(opened))):
            guidance = guide(capture, result, session.analyser, name)
            if guidance.state == "done":
                break
            if guidance.state == "abandoned":
                raise LiveRecogError(
                    "The face was lost, so nothing was stored. Stay in view and try again."
                )
            if screen:
                picture = draw_guidance(result, guidance, camera_device(source) is not None)
                if screen.show(picture) in (None, ESCAPE, "q"):
                    raise LiveRecogError(
                        f"Cancelled, with nothing stored. To start again: live-recog enroll {name}"
                    )
            elif (
                line := guidance.prompt + (f" ({guidance.advice})" if guidance.advice else "")
            ) != said:
                say(said := line)
    return capture.snapshots()
