"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from live_recog.api import Session


class DetectorName(StrEnum):
    cascade = "cascade"
    yunet = "yunet"


class FeaturesName(StrEnum):
    texture = "texture"
    pixels = "pixels"


GalleryFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="The gallery. Else LIVE_RECOG_GALLERY, else your data folder."),
]
SourceText = Annotated[
    str, Option(metavar="0|DEVICE|FILE|FOLDER|URL", help="Where the frames come from.")
]
Strictness = Annotated[
    float | None,
    Option(metavar="PERCENT", help="The share of strangers that may be given a name. Default: 1."),
]
Detector = Annotated[
    DetectorName, Option(help="yunet copes better with turned heads and poor light.")
]
YunetModel = Annotated[Path | None, Option(metavar="FILE", help="Use this model, not a download.")]
Features = Annotated[FeaturesName, Option(help="pixels is the classic method, and much weaker.")]
Cropped = Annotated[bool, Option("--cropped", help="Each picture is already one tight face.")]
Force = Annotated[bool, Option("--force", help="Replace the output file, whatever it is.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Headless = Annotated[bool, Option("--headless", help="Open no window.")]
OutputVideo = Annotated[Path | None, Option(metavar="VIDEO", help="Write the labelled video.")]
RecordVisits = Annotated[
    bool, Option("--record-visits", help="Store when enrolled people come and go.")
]
Mqtt = Annotated[
    str | None,
    Option(metavar="URL", envvar="LIVE_RECOG_MQTT", help="Publish arrivals and departures here."),
]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="The kiosk's port; 0 picks a free one.")
]
NoBrowser = Annotated[bool, Option("--no-browser", help="Do not open the page.")]

DEFAULT_PORT = 8765


def open_session(
    gallery: Path | None,
    detector: DetectorName = DetectorName.cascade,
    yunet_model: Path | None = None,
    strictness: float | None = None,
    features: FeaturesName = FeaturesName.texture,
) -> "Session":
    from live_recog.api import open_gallery

    return open_gallery(
        gallery,
        strictness=strictness,
        detector=detector.value,
        yunet_model=yunet_model,
        features=features.value,
    )
