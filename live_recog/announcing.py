"""Events as a stage in the loop: found once, and handed to everyone who listens."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing

from enroll.gallery import Gallery
from live_recog.events import Event, Presence
from live_recog.mqtt import MqttPublisher
from live_recog.results import FrameResult
from live_recog.visit_log import VisitRecorder

Listener = Callable[[Event], None]


def open_listeners(
    stack: ExitStack, gallery: Gallery, record: bool, mqtt: str | None
) -> list[Listener]:
    listeners: list[Listener] = []
    if record:
        listeners.append(stack.enter_context(closing(VisitRecorder(gallery))).publish)
    if mqtt:
        listeners.append(stack.enter_context(closing(MqttPublisher(mqtt))).publish)
    return listeners


def announcing(
    results: Iterable[FrameResult], listeners: Sequence[Listener]
) -> Generator[FrameResult, None, None]:
    """Passes each result on. When it is closed, everyone who is still here departs."""
    presence = Presence()

    def tell(events: list[Event]) -> None:
        for event in events:
            for listener in listeners:
                listener(event)

    try:
        for result in results:
            tell(presence.update(result))
            yield result
    finally:
        tell(presence.finish())
