"""Rebuilds the shipped weights in place, from folders of faces and a seed."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from cascades import aligner
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.calibration import confidence
from live_recog.recognition.model import BACKGROUND_FILE, Features, calibration_file
from training.aligner import fit_aligner
from training.background import fit_background, measure_copies, usable
from training.calibration import fit_calibration, outcomes
from training.methods import Method, Pixels, Texture
from training.scoring_sets import FITTED
from training.teacher import label, photos_in, read_grey
from training.trials import Trials, real_trials, simulated_pixel_trials, simulated_trials

_STEPS = ("aligner", "background", "calibration", "classic")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets named below")
    parser.add_argument("--faces", nargs="+", default=["lfw", "faces94", "london"])
    parser.add_argument("--scenes", default="nonfaces", help="pictures with no face")
    parser.add_argument("--rooms", default="bioid", help="pictures of one face in a room")
    parser.add_argument("--teacher", default="face_detection_yunet_2023mar.onnx")
    parser.add_argument("--start", choices=_STEPS, default=_STEPS[0], help="keep earlier steps")
    parser.add_argument("--left-out", action="store_true", help="also fit without each real set")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    data, seed, steps = options.data, options.seed, _STEPS[_STEPS.index(options.start) :]
    sets = [data / name for name in FITTED]

    examples = label([data / name for name in options.faces], data / options.teacher)
    print(f"{len(examples)} photos labelled", flush=True)
    if "aligner" in steps:
        # Every second scene is kept back, to measure false faces on.
        scenes = [read_grey(path) for path in photos_in(data / options.scenes)[::2]]
        rooms = label([data / options.rooms], data / options.teacher)
        fit_aligner(examples, scenes, rooms, seed).save(aligner.WEIGHTS)
    examples = usable(examples, aligner.shipped_aligner())
    if options.start != "classic":
        measured = measure_copies(examples, seed)
        if "background" in steps:
            fit_background(examples, measured, seed).save(BACKGROUND_FILE)
        texture = Texture(Background.load(BACKGROUND_FILE))
        trials = real_trials(sets, texture, seed)
        trials += simulated_trials(examples, measured, texture.background, seed)
        calibrate("texture", texture, trials, options.left_out, seed)
    classic = Pixels(Background.load(BACKGROUND_FILE))
    trials = real_trials(sets, classic, seed) + simulated_pixel_trials(examples, classic, seed)
    calibrate("pixels", classic, trials, options.left_out, seed)


def calibrate(
    features: Features, method: Method, trials: list[Trials], left_out: bool, seed: int
) -> None:
    """What it prints is over random galleries of every size, so is not the protocols' figures."""
    shipped = fit_calibration(trials, method, seed)
    shipped.save(calibration_file(features))
    print(
        f"thresholds for {features}:",
        dict(zip(shipped.shares.tolist(), shipped.thresholds.round(2).tolist(), strict=True)),
    )
    rooms = np.array([outcomes(shipped, t) for t in trials if t.simulated])
    print(
        f"{len(rooms)} simulated groups: misnamed {rooms[:, 1].mean():.2f} on average, "
        f"over 1 in {np.mean(rooms[:, 1] > 1):.1%} of them, and {rooms[:, 1].max():.1f} at worst"
    )
    real = [group for group in trials if not group.simulated]
    shown = np.hstack([list(map(confidence, shipped.scores(t.cues))) for t in real])
    right = np.hstack([group.right for group in real])
    even = np.hstack([group.weights for group in real])
    for low, high in pairwise((0, 0.1, 0.5, 0.9, 0.99, 1)):
        band = even * ((shown > low) & (shown <= high))
        print(f"confidence {shown @ band / band.sum():.3f}: right {right @ band / band.sum():.3f}")
    for group in real:
        line = "{:10} named {:5.1f}  misnamed {:.2f}".format(
            group.source, *outcomes(shipped, group)
        )
        if left_out:
            rest = [t for t in trials if FITTED.get(str(t.source)) != FITTED[str(group.source)]]
            without = fit_calibration(rest, method, seed)
            line += "   left out: {:5.1f}  {:.2f}".format(*outcomes(without, group))
        print(line, flush=True)


if __name__ == "__main__":
    main()
