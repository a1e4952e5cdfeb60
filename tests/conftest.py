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


QUICK = (
    "test_photos.py",
    "test_names.py",
    "test_roster.py",
    "test_the_hour_that_repeats",
    "test_a_stable_path_is_listed",
    "test_each_camera_is_a_home_assistant_device",
    "test_events_wait_out_a_broker_restart",
    "test_guard.py",
    "test_a_folder_gives_every_study",
    "test_overlapping_loops",
    "test_basis.py",
    "test_arrays.py",
    "test_a_config_file_names_cameras",
    "test_a_turn_of_the_head_is_a_sign",
    "test_people_photos_and_settings",
    "test_the_users_own_certificate_or_none",
    "test_a_pairing_link",
    "test_the_manual_and_the_help",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in QUICK):
            item.add_marker("quick")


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
