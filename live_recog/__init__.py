"""Live eigenface recognition. Start with `open_gallery`; docs/python.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cascades.errors import LiveRecogError
    from enroll.attendance import Attendance
    from live_recog.events.presence import Event, visit_events
    from live_recog.overlay.labels import draw_labels
    from live_recog.pipeline import Listener, Pipeline
    from live_recog.recognition.comparison import Comparison, compare
    from live_recog.recognition.corrections import Snapshot
    from live_recog.recognition.decision import Reason
    from live_recog.recognition.enrolment import Enrolment, Misfiled
    from live_recog.recognition.roster_enrolment import RosterRow
    from live_recog.results import FrameResult, Label, Sighting
    from live_recog.session import Session, open_gallery

__all__ = [
    "Attendance", "Comparison", "Enrolment", "Event", "FrameResult", "Label", "Listener",
    "LiveRecogError", "Misfiled", "Pipeline", "Reason", "RosterRow", "Session", "Sighting",
    "Snapshot", "compare", "draw_labels", "open_gallery", "visit_events",
]  # fmt: skip

_HOMES = ("results", "session", "events.presence", "overlay.labels", "recognition.comparison")


def __getattr__(name: str) -> object:
    """Loaded on first use, so that `live-recog --help` need not wait for OpenCV."""
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"live_recog.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
