"""The webcam clips: joined into one video, with each person enrolled from their first clip."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cascades.arrays import Array
from enroll.video import video_frames
from live_recog import Session, open_gallery
from live_recog.video.writer import VideoWriter


def pictures_of(video: Path) -> Iterator[Array]:
    with video_frames(str(video), video.name) as (frames, _):
        yield from frames


def clips_by_person(data: Path) -> dict[str, list[Path]]:
    return {f.name: sorted(f.iterdir()) for f in sorted((data / "clips").iterdir()) if f.is_dir()}


def enroll_people(data: Path, gallery: Path, people: str = "ABCDE") -> Session:
    session = open_gallery(gallery)
    for person in people:
        session.enroll(person, clips_by_person(data)[person][0])
    return session


def join(data: Path, video: Path) -> list[str]:
    """Writes the joined video, as MPEG-4, and returns who is in each frame.

    The people take turns, so that nearly every cut is to someone else.
    """
    turns = sorted(
        (turn, person, clip)
        for person, clips in clips_by_person(data).items()
        for turn, clip in enumerate(clips)
    )
    truth: list[str] = []
    with closing(VideoWriter(video, 30.0)) as writer:
        for _, person, clip in turns:
            with video_frames(str(clip), clip.name) as (frames, _):
                for frame in frames:
                    writer.write(frame, len(truth) / 30.0)
                    truth.append(person)
    return truth
