import shutil

import pytest
from hypothesis import HealthCheck, settings

from live_recog import open_gallery
from live_recog.demo.scene import enroll_cast
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.model import shipped_model
from tests.support import ROOT, require

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVE_RECOG_GALLERY", str(tmp_path / "gallery.db"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "local"))
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path.parent / "matplotlib"))
    for name in ("DISPLAY", "LIVE_RECOG_TOKEN", "LIVE_RECOG_MQTT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def analyser():
    return FaceAnalyser(shipped_model())


@pytest.fixture
def empty():
    """Like `cast`, it allows pictures, since the tests' scenes are made of photos."""
    return open_gallery(allow_pictures=True)


@pytest.fixture(scope="session")
def cast_file(tmp_path_factory):
    session = open_gallery(tmp_path_factory.mktemp("cast") / "cast.db")
    enroll_cast(session)
    return session.gallery.path


@pytest.fixture
def cast(cast_file, tmp_path):
    """The default gallery, holding Ada, Ben, Cleo and Dev."""
    shutil.copy(cast_file, tmp_path / "gallery.db")
    return open_gallery(allow_pictures=True)


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "faces"
    require(folder.is_dir(), "the face data sets are not in ../shared/faces")
    return folder
