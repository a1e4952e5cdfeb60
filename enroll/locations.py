"""Where the user's gallery is kept."""

import os
from pathlib import Path

import platformdirs

GALLERY_VARIABLE = "LIVE_RECOG_GALLERY"


def data_folder() -> Path:
    return platformdirs.user_data_path("live-recog", appauthor=False)


def gallery_path(chosen: str | Path | None) -> Path:
    if chosen := chosen or os.environ.get(GALLERY_VARIABLE):
        return Path(chosen).expanduser()
    return data_folder() / "gallery.db"
