"""Rebuilds the shipped weights in place, from folders of faces and a seed."""

import argparse
from pathlib import Path

import numpy as np

from cascades import aligner
from live_recog.eigenfaces import background
from training.aligner import fit_aligner
from training.background import fit_background, training_portraits
from training.clarity import texture_pairs
from training.teacher import label, photos_in, read_grey

_STEPS = ("aligner", "background", "calibration")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the sets named below")
    parser.add_argument("--faces", nargs="+", default=["lfw", "faces94", "london"])
    parser.add_argument("--scenes", default="nonfaces", help="pictures with no face")
    parser.add_argument("--teacher", default="face_detection_yunet_2023mar.onnx")
    parser.add_argument("--steps", nargs="+", choices=_STEPS, default=_STEPS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    data: Path = options.data

    if {"aligner", "background"} & set(options.steps):
        examples = label([data / name for name in options.faces], data / options.teacher)
        print(f"{len(examples)} photos labelled", flush=True)
    if "aligner" in options.steps:
        # Every second scene is kept back, to measure false faces on.
        scenes = [read_grey(path) for path in photos_in(data / options.scenes)[::2]]
        fit_aligner(examples, scenes, np.random.default_rng(options.seed)).save(aligner.WEIGHTS)
    if "background" in options.steps:
        rng = np.random.default_rng(options.seed)
        portraits, people = training_portraits(examples, aligner.shipped_aligner(), rng)
        pairs = texture_pairs(examples, aligner.shipped_aligner(), rng)
        fit_background(portraits, people, pairs).save(background.WEIGHTS)
    if "calibration" in options.steps:
        from training.calibration import calibrate

        calibrate(data, options.seed)


if __name__ == "__main__":
    main()
