"""The peers. This runs in their own environment, which `peer_environment.py` makes.

python -m benchmarks.peers accuracy DATA
python -m benchmarks.peers dlib SET SHOTS_OR_0
python -m benchmarks.peers speed VIDEO
python -m benchmarks.peers yunet VIDEO MODEL
"""

import json
import sys
import time
from functools import cache
from itertools import islice
from pathlib import Path

import cv2
import face_recognition
import numpy as np
from PIL import Image

from benchmarks import protocol
from benchmarks.protocol import Answer

DLIB_TOLERANCE = 0.6
SLOW_FRAMES = 60  # the slow peers are timed on this many, spread over the video


@cache
def cascade(name: str = "default") -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(f"{cv2.data.haarcascades}haarcascade_frontalface_{name}.xml")


def crop(grey: np.ndarray, box: np.ndarray) -> np.ndarray:
    x, y, width, height = box
    return cv2.resize(grey[y : y + height, x : x + width], (100, 100))


@cache
def cascade_crop(path: Path, cropped: bool) -> np.ndarray:
    """The largest detection, or else the whole picture, which favours the peer."""
    grey = np.array(Image.open(path).convert("L"))
    boxes = [] if cropped else cascade().detectMultiScale(grey)
    return crop(grey, max(boxes, key=lambda box: box[2], default=(0, 0, *grey.shape[::-1])))


def opencv_peer(create):
    def recognise(gallery, probes, cropped):
        names = [name for name, photos in gallery.items() for _ in photos]
        model = create()
        crops = [cascade_crop(photo, cropped) for photos in gallery.values() for photo in photos]
        model.train(crops, np.arange(len(names)))
        found = [model.predict(cascade_crop(probe, cropped)) for probe in probes]
        return [Answer(names[row], -distance) for row, distance in found]

    return recognise


@cache
def embedding(path: Path, cropped: bool) -> np.ndarray | None:
    rgb = np.array(Image.open(path).convert("RGB"))
    whole = [(0, rgb.shape[1], rgb.shape[0], 0)]
    boxes = whole if cropped else face_recognition.face_locations(rgb)
    if not boxes:
        return None
    return face_recognition.face_encodings(rgb, [max(boxes, key=lambda box: box[2] - box[0])])[0]


def dlib_peer(gallery, probes, cropped):
    known = [(name, embedding(photo, cropped)) for name in gallery for photo in gallery[name]]
    names, vectors = zip(*(pair for pair in known if pair[1] is not None), strict=True)

    def answer(vector):
        if vector is None:
            return Answer()
        distances = face_recognition.face_distance(vectors, vector)
        return Answer(
            names[distances.argmin()], -distances.min(), distances.min() <= DLIB_TOLERANCE
        )

    return [answer(embedding(probe, cropped)) for probe in probes]


def accuracy(data: str) -> dict:
    peers = {
        "OpenCV eigenfaces": opencv_peer(cv2.face.EigenFaceRecognizer.create),
        "OpenCV LBPH": opencv_peer(cv2.face.LBPHFaceRecognizer.create),
        "face_recognition": dlib_peer,
    }
    # OpenCV's recognisers always give the closest name, so there is no default to measure.
    unmeasured = dict.fromkeys(("named", "misnamed"), "no rejection by default")
    return {
        peer: {
            name: protocol.score(Path(data, name), recognise)
            | (unmeasured if peer.startswith("OpenCV") else {})
            for name in protocol.SETS
        }
        for peer, recognise in peers.items()
    }


def dlib_on(folder: str, shots: str) -> dict:
    return protocol.score(Path(folder), dlib_peer, shots=int(shots) or None)


def frames(video: str):
    capture = cv2.VideoCapture(video)
    while (read := capture.read())[0]:
        yield read[1]


def rate(step, pictures) -> float:
    began, done = time.perf_counter(), 0
    for frame in pictures:
        step(frame)
        done += 1
    return done / (time.perf_counter() - began)


def small_size(video: str) -> tuple[int, int]:
    height, width = next(frames(video)).shape[:2]
    return 320, round(320 * height / width)


def yunet(video: str, model: str) -> dict:
    """Detection alone, after a first frame that is not timed."""
    size = small_size(video)
    detector = cv2.FaceDetectorYN.create(model, "", size)

    def detect(frame):
        detector.detect(cv2.resize(frame, size))

    detect(next(frames(video)))
    return {"rate": rate(detect, frames(video)), "version": cv2.__version__}


def speed(video: str) -> dict:
    eigenfaces = cv2.face.EigenFaceRecognizer.create()
    noise = np.random.default_rng(0).integers(0, 255, (50, 100, 100), np.uint8)
    eigenfaces.train(list(noise), np.arange(50) // 10)  # its speed does not depend on the faces
    size = small_size(video)

    def dlib(frame):
        face_recognition.face_encodings(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))

    def haar(frame, name="default", **settings):
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        for box in cascade(name).detectMultiScale(grey, **settings):
            eigenfaces.predict(crop(grey, box))

    def tuned(frame):
        haar(cv2.resize(frame, size), "alt2", scaleFactor=1.2, minSize=(24, 24))

    total = sum(1 for _ in frames(video))
    few = list(islice(frames(video), 0, None, max(total // SLOW_FRAMES, 1)))
    return {
        "face_recognition": rate(dlib, few),
        "OpenCV cascade + eigenfaces, defaults": rate(haar, few),
        "the same, tuned": rate(tuned, few),
        "decoding alone": rate(lambda frame: None, frames(video)),
    }


if __name__ == "__main__":
    print(
        json.dumps(
            {"accuracy": accuracy, "dlib": dlib_on, "speed": speed, "yunet": yunet}[sys.argv[1]](
                *sys.argv[2:]
            )
        )
    )
