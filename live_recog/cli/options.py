"""Options that several commands share, and what they open."""

from annotationlib import Format
from collections.abc import Callable
from contextlib import ExitStack, closing
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from enroll.gallery import Gallery
    from live_recog.pipeline import Listener
    from live_recog.session import Session
    from live_recog.video.settings import CameraSettings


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
Sources = Annotated[
    list[str] | None,
    Option(
        "--source",
        metavar="0|DEVICE|FILE|FOLDER|URL",
        help="Where frames come from. Repeat it for several. Default: 0.",
    ),
]
Config = Annotated[Path | None, Option(metavar="FILE", help="A TOML file of named cameras.")]
Rotate = Annotated[
    int, Option(metavar="90|180|270", show_default=False, help="Turn the picture clockwise.")
]
Aspect = Annotated[str | None, Option(metavar="W:H", help="The true shape of a squeezed picture.")]
Cropped = Annotated[bool, Option("--cropped", help="Each picture is already one tight face.")]
Force = Annotated[bool, Option("--force", help="Replace the output file, whatever it is.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="Write it for a spreadsheet.")]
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
    gallery: GalleryFile = None,
    strictness: Annotated[
        float | None,
        Option(
            metavar="PERCENT", help="The share of strangers that may be given a name. Default: 1."
        ),
    ] = None,
    detector: Annotated[
        DetectorName, Option(help="yunet boxes more heads that are side on.")
    ] = DetectorName.cascade,
    yunet_model: Annotated[
        Path | None, Option(metavar="FILE", help="Use this model, not a download.")
    ] = None,
    features: Annotated[
        FeaturesName, Option(help="pixels is the classic method, which needs steady light.")
    ] = FeaturesName.texture,
    allow_pictures: Annotated[
        bool, Option("--allow-pictures", help="Count a face as a visitor with no sign of life.")
    ] = False,
) -> Session:
    import cv2

    from live_recog.session import open_gallery

    cv2.setNumThreads(1)  # our own threads use the cores better, and OpenCV's spin when idle
    return open_gallery(
        gallery,
        strictness=strictness,
        detector=detector.value,
        yunet_model=yunet_model,
        features=features.value,
        allow_pictures=allow_pictures,
    )


def _parameters(function: Callable[..., object]) -> list[Parameter]:
    """Some annotations name classes that are not imported yet, so that `--help` is quick."""
    return list(signature(function, annotation_format=Format.FORWARDREF).parameters.values())


def with_session(*left_out: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the options of `open_session`, and their session as its first argument."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        shared = [each for each in _parameters(open_session) if each.name not in left_out]
        parameters = [*_parameters(command)[1:], *shared]

        def opened(**given: Any) -> None:
            command(open_session(**{each.name: given.pop(each.name) for each in shared}), **given)

        opened.__name__, opened.__doc__ = command.__name__, command.__doc__
        opened.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        opened.__annotations__ = {each.name: each.annotation for each in parameters}
        return opened

    return decorate


def open_event_listeners(
    stack: ExitStack,
    session: Session,
    record_visits: bool,
    mqtt: str | None,
    cameras: list[CameraSettings],
    program: str = "",
) -> list[Listener]:
    from live_recog.events.mqtt import MqttPublisher
    from live_recog.events.visit_log import VisitLog

    listeners: list[Listener] = []
    if record_visits:
        listeners.append(stack.enter_context(closing(VisitLog(session.gallery))))
    if mqtt:
        listeners.append(stack.enter_context(closing(MqttPublisher(mqtt, cameras, program))))
    return listeners


def open_bare_gallery(path: Path | None) -> Gallery:
    """For commands that recognise nobody, and so need not load the model."""
    from enroll.gallery import Gallery
    from enroll.locations import gallery_path

    return Gallery(gallery_path(path))
