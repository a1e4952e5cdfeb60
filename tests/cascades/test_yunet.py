import hashlib

import cv2
import pytest

from cascades.errors import LiveRecogError
from cascades.yunet import MODEL_SHA256, YuNetDetector, downloaded_model
from live_recog import open_gallery
from tests.support import grey_of, names, photo_of


@pytest.fixture
def model(data):
    return data / "face_detection_yunet_2023mar.onnx"


def test_galleries_work_with_either_detector(cast, model):
    assert hashlib.sha256(model.read_bytes()).hexdigest() == MODEL_SHA256
    yunet = open_gallery(detector="yunet", yunet_model=model)
    assert names(yunet.identify(photo_of("Ben"))) == ["Ben"]
    assert names(yunet.identify(cv2.resize(grey_of("Ben"), None, fx=9, fy=9))) == ["Ben"]
    yunet.enroll("Eve", [photo_of("stranger", number) for number in (1, 3, 5)])
    assert names(cast.identify(photo_of("stranger"))) == ["Eve"]


def test_a_download_is_checked_and_kept(tmp_path):
    served = tmp_path / "served"
    served.write_bytes(b"weights")
    with pytest.raises(LiveRecogError, match="wrong checksum"):
        downloaded_model(served.as_uri())
    checksum = hashlib.sha256(b"weights").hexdigest()
    kept = downloaded_model(served.as_uri(), checksum)
    served.unlink()
    assert downloaded_model(served.as_uri(), checksum).read_bytes() == b"weights"
    kept.write_bytes(b"tampered")
    with pytest.raises(LiveRecogError, match="--yunet-model"):
        downloaded_model(served.as_uri(), checksum)


@pytest.mark.parametrize("name", ["missing.onnx", photo_of("Ada")])
def test_a_wrong_model_file_is_explained(tmp_path, name):
    with pytest.raises(LiveRecogError, match="not a YuNet model"):
        YuNetDetector(tmp_path / name)
