"""Live eigenface recognition. Start with `open_gallery`; docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cascades.errors import LiveRecogError
    from live_recog.api import Session, open_gallery
    from live_recog.events import Event, visit_events
    from live_recog.recognition.corrections import Snapshot
    from live_recog.recognition.decision import Reason
    from live_recog.recognition.enrolment import Enrolment, Misfiled
    from live_recog.results import FrameResult, Label, Sighting

__all__ = [
    "Enrolment",
    "Event",
    "FrameResult",
    "Label",
    "LiveRecogError",
    "Misfiled",
    "Reason",
    "Session",
    "Sighting",
    "Snapshot",
    "open_gallery",
    "visit_events",
]


def __getattr__(name: str) -> object:
    """Loaded on first use, so that `live-recog --help` need not wait for OpenCV."""
    if name in __all__:
        for home in (
            "cascades.errors",
            "live_recog.results",
            "live_recog.api",
            "live_recog.events",
        ):
            if hasattr(module := import_module(home), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
