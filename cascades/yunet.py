"""Rough face positions from Shiqi Yu's YuNet, which copes with turned heads and poor light."""

import hashlib
import os
import threading
import urllib.request
from pathlib import Path

import cv2
import numpy as np
import platformdirs

from cascades.arrays import Array
from cascades.detection import Detection, shrink
from cascades.errors import LiveRecogError
from cascades.pose import Pose
from cascades.trust import tls_context

MODEL_URL = (
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
    "face_detection_yunet_2023mar.onnx"
)
MODEL_SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"

_MAX_MODEL_BYTES = 5_000_000
_SMALLEST_FACE_PX = 20
_LARGEST_FACE_PX = 280  # it misses faces above about 300
_PADDING_PX = 16
_MIN_SCORE, _SURE_SCORE = 0.4, 0.7


class YuNetDetector:
    """Safe to share between threads. With no `model`, OpenCV's copy is downloaded once."""

    tilts: tuple[float, ...] = ()

    def __init__(self, model: Path | None = None, min_score: float = _MIN_SCORE) -> None:
        model = model or downloaded_model()
        self._lock = threading.Lock()
        try:
            weights = np.fromfile(model, np.uint8, _MAX_MODEL_BYTES)
            self._network = cv2.FaceDetectorYN.create(
                "onnx", weights, np.empty(0, np.uint8), (32, 32), min_score
            )
            self._network.detect(np.zeros((32, 32, 3), np.uint8))
        except OSError, cv2.error:
            raise LiveRecogError(
                f"{model} is missing or is not a YuNet model. "
                "Give the path of face_detection_yunet_2023mar.onnx."
            ) from None

    def detect(
        self, grey: Array, min_face_px: float, tilt: float = 0.0, quick: bool = False
    ) -> list[Detection]:
        scale, found = min(_SMALLEST_FACE_PX / min_face_px, 2.0), []
        while True:
            small = shrink(grey, scale)
            found += [
                Detection(Pose.of(points / scale), score < _SURE_SCORE, score > _SURE_SCORE)
                for points, score in zip(*self.landmarks(small), strict=True)
            ]
            if min(small.shape) <= _LARGEST_FACE_PX:
                return found
            scale /= 4

    def profiles(self, grey: Array, min_face_px: float) -> list[Detection]:
        return []

    def landmarks(self, grey: Array) -> tuple[Array, Array]:
        """(faces, 5) complex points and (faces,) scores, at the picture's own size."""
        padded = cv2.copyMakeBorder(grey, *[_PADDING_PX] * 4, cv2.BORDER_CONSTANT)  # type: ignore[call-overload]
        with self._lock:
            self._network.setInputSize(padded.shape[::-1])
            rows = self._network.detect(cv2.cvtColor(padded, cv2.COLOR_GRAY2BGR))[1]
        if rows is None:
            return np.empty((0, 5), complex), np.empty(0)
        return (rows[:, 4:14] - _PADDING_PX).view(np.complex64), rows[:, 14]


def downloaded_model(url: str = MODEL_URL, sha256: str = MODEL_SHA256) -> Path:
    path = platformdirs.user_cache_path("live-recog", appauthor=False) / "yunet.onnx"
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    remedy = "Fetch it from opencv/face_detection_yunet on huggingface.co, and use --yunet-model."
    try:
        with urllib.request.urlopen(url, timeout=20, context=tls_context()) as response:
            content = response.read(_MAX_MODEL_BYTES)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise LiveRecogError(f"The downloaded YuNet model has the wrong checksum. {remedy}")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise LiveRecogError(f"Cannot download the YuNet model ({error}). {remedy}") from None
    return path
