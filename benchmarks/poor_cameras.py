"""Accuracy when both the snapshots and the probes come through a very poor camera."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import accuracy, protocol
from benchmarks.tally import data_folder
from enroll.photos import read_photo
from training.spoiling import Camera

CAMERAS = {
    "tiny": Camera(scale=0.27, exposure=1.0, noise=0, jpeg_quality=60),
    "dark": Camera(scale=0.5, exposure=0.35, noise=3, jpeg_quality=80),
    "blocky": Camera(scale=0.5, exposure=1.0, noise=0, jpeg_quality=20),
}


def score_through(camera: Camera, folder: Path, size: int | None = None) -> dict[str, float]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(folder / "protocol.csv", scratch)
        for row in protocol.read_protocol(folder):
            copy = Path(scratch, row["path"])
            copy.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(camera.shoot(read_photo(folder / row["path"]), rng)).save(copy, "PNG")
        return protocol.score(Path(scratch), accuracy.recognise, size)


def main() -> None:
    data = data_folder(__doc__)
    for name in ("nuaa", "gatech"):
        for title, camera in CAMERAS.items():
            for size in (None, 1):
                figures = score_through(camera, data / name, size)
                print(name, title + ", one person" * bool(size), figures, flush=True)


if __name__ == "__main__":
    main()
