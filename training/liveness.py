"""Fits the signs of life. Run: python -m training.liveness DATA

Only whole takes are labelled, so this is multiple-instance learning: a take's odds are the sum of
its views' odds, as they are in use. Each figure that it prints has the person left out of the fit.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cascades.arrays import Array
from enroll.intake import grey_pixels
from enroll.video import video_frames
from live_recog import Session, open_gallery
from live_recog.liveness.signs import CUES, Cues, Odds, odds_of_life
from live_recog.recognition.model import LIVENESS_FILE
from training.held_pictures import held_picture, poster
from training.spoiling import Camera
from training.teacher import photos_in, read_grey
from training.turning import turn
from training.workers import seeded_map

# The first cue of each is the sign itself. They were chosen from about 50 by forward selection.
_SIGNS = (
    ("eye_change", "eye_flow", "eye_shift", "noise", "blur"),
    ("mouth_shift", "eye_shift", "noise", "newness"),
    ("nose_swing",),
)
_DECAY = 0.3
_MISS_COST = 2.0  # a visitor who is not counted is worse than a picture that is
_FPS, _FRAMES = 5.0, 25  # of the real prints, and so of the simulated takes
_CLIP_S = 1.5  # of a webcam clip, from each of these frames on
_CLIP_STARTS = (0, 2, 4, 9, 19)
_PICTURES = ("print", "print, small", "simulated picture", "simulated poster")
_POSTER_FRAMES = 200  # one hangs there all day, so its rare views matter


@dataclass(frozen=True)
class Job:
    kind: str
    path: Path
    person: str = ""
    start: int = 0


@dataclass(frozen=True, eq=False)
class Measured:
    job: Job
    cues: Array
    """(views, cues)"""
    tracks: Array
    """(views,)"""

    def passes(self, weights: Array) -> bool:
        odds = odds_of_life(self.cues, weights).sum(axis=1)
        return any(any(map(Odds().add, odds[self.tracks == track])) for track in set(self.tracks))


def jobs_in(data: Path) -> list[Job]:
    jobs = [
        Job(path.parent.name + size, path, path.name[:4])
        for path in sorted(data.glob("prints/*/*.mp4"))
        for size in ("", ", small")
    ]
    jobs += [
        Job("clip, begun later" if start else "clip", path, path.parent.name, start)
        for path in sorted(data.glob("clips/*/*"))
        for start in _CLIP_STARTS
    ]
    photos = photos_in(data / "london")[::2] + photos_in(data / "faces94")[::4]
    photos += photos_in(data / "bioid")[::3]
    return [
        *jobs,
        *(Job("simulated picture", path) for path in photos),
        *(Job("simulated poster", path) for path in photos[1::3]),
        *(Job("simulated turn", path) for path in photos[::8]),
    ]


@cache
def _session() -> Session:
    with tempfile.TemporaryDirectory() as scratch:
        return open_gallery(Path(scratch, "nobody.db"), allow_pictures=True)


def measure(job: Job, rng: np.random.Generator) -> Measured:
    if job.person:
        with video_frames(str(job.path), job.path.name) as (frames, fps):
            end = job.start + round(_CLIP_S * fps) + 1 if "clip" in job.kind else None
            greys: Iterable[Array] = list(map(grey_pixels, islice(frames, job.start, end)))
        if "small" in job.kind:
            camera = Camera(
                rng.uniform(0.35, 0.55), 1, rng.uniform(0, 2), int(rng.integers(60, 95))
            )
            greys = [camera.shoot(grey, rng) for grey in greys]
    else:
        greys, fps = _simulated(job, rng), _FPS
    watched: dict[int | None, Cues] = {}
    rows, tracks, aligner = [], [], _session().analyser.finder.aligner
    for result in _session().watch(greys, fps):
        if (face := result.main_face) and face.pose:
            view = result.frame.grey, face.pose, result.frame.time_s
            if face.track not in watched:
                watched[face.track] = Cues(aligner, *view)
            elif (cues := watched[face.track].measure(*view)) is not None:
                rows.append(cues)
                tracks.append(face.track)
    return Measured(job, np.reshape(rows, (-1, len(CUES))), np.array(tracks))


def _simulated(job: Job, rng: np.random.Generator) -> Iterator[Array]:
    photo, finder = read_grey(job.path), _session().analyser.finder
    for face in finder.find(photo)[:1]:
        if job.kind == "simulated picture":
            yield from held_picture(photo, face.pose, _FRAMES, rng)
            return
        if job.kind == "simulated poster":
            yield from poster(photo, face.pose, _POSTER_FRAMES, rng)
            return
        landmarks = finder.aligner.align(photo, face.pose)[0]
        degrees = rng.uniform(10, 25) * rng.choice([-1, 1])
        camera = Camera(min(rng.uniform(60, 150) / face.pose.width, 1), 1, rng.uniform(0, 3), 80)
        for n in range(_FRAMES // 2):
            yield camera.shoot(turn(photo, landmarks, round(degrees * np.sin(n / 2)), True)[0], rng)


def fit(takes: Sequence[Measured]) -> Array:
    """(signs, cues + 1) weights."""
    takes = [take for take in takes if len(take.cues)]
    cues = np.vstack([take.cues for take in takes])
    owners = np.repeat(np.arange(len(takes)), [len(take.cues) for take in takes])
    alive, mean = np.array([take.job.kind not in _PICTURES for take in takes]), cues.mean(axis=0)
    centred = np.column_stack([cues - mean, np.ones(len(cues))])
    costs = np.where(alive, _MISS_COST, 1.0)
    used = np.array([[cue in sign for cue in CUES] + [True] for sign in _SIGNS])

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(used.shape)
        odds = odds_of_life(centred[:, :-1], weights)
        totals = np.bincount(owners, odds.sum(axis=1)) + 1e-30
        slope = (
            (costs * (expit(np.log(totals)) - alive) / totals)[owners, None] * odds
        ).T @ centred
        slope[:, :-1] += 2 * _DECAY * weights[:, :-1]
        misfit = costs @ np.log1p(np.where(alive, 1 / totals, totals))
        return misfit + _DECAY * (weights[:, :-1] ** 2).sum(), (slope * used).ravel()

    # The loss has poorer minima, in which one sign is never used.
    own = np.array([[cue == sign[0] for cue in CUES] + [0] for sign in _SIGNS])
    noise, bias = np.eye(len(CUES) + 1)[[CUES.index("noise"), -1]]
    starts = [used * (size * (own - noise) - rare * bias) for size in (1, 3) for rare in (4, 8, 12)]
    fits = [minimize(loss, start.ravel(), jac=True, method="L-BFGS-B") for start in starts]
    weights: Array = min(fits, key=lambda found: found.fun).x.reshape(used.shape)
    weights[:, -1] -= weights[:, :-1] @ mean
    return weights


def left_out(takes: Sequence[Measured]) -> dict[str, list[bool]]:
    """For each kind of take, which passed. Simulated takes are shared out among the folds."""
    people = sorted({take.job.person for take in takes} - {""})
    folds = [take.job.person or people[n % len(people)] for n, take in enumerate(takes)]
    weights = {
        person: fit([take for take, fold in zip(takes, folds, strict=True) if fold != person])
        for person in people
    }
    passed: dict[str, list[bool]] = {}
    for take, fold in zip(takes, folds, strict=True):
        passed.setdefault(take.job.kind, []).append(take.passes(weights[fold]))
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.liveness", description=__doc__)
    parser.add_argument("data", type=Path)
    takes = seeded_map(measure, jobs_in(parser.parse_args().data), seed=0)
    np.savez(LIVENESS_FILE, weights=fit(takes))
    for kind, passed in left_out(takes).items():
        print(f"{kind:20} {sum(passed):3} of {len(passed)} passed")


if __name__ == "__main__":
    main()
