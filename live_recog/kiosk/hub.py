"""What the kiosk's cameras, screens and operator share."""

from collections.abc import Sequence

from cascades.errors import LiveRecogError
from live_recog.events.presence import Event
from live_recog.kiosk.broadcast import Broadcast
from live_recog.kiosk.browser_cameras import BrowserCameras
from live_recog.kiosk.claims import Claims
from live_recog.kiosk.recent_faces import RecentFaces
from live_recog.kiosk.screens import Screens
from live_recog.kiosk.self_enrolment import SelfEnrolment
from live_recog.kiosk.station import Station
from live_recog.pipeline import Listener, Pipeline
from live_recog.session import Session
from live_recog.video.settings import Scene

NO_BROWSER_YET = "No tablet has connected yet."

_EVENT_BACKLOG = 1000


class Hub(Listener):
    def __init__(
        self,
        session: Session,
        listeners: Sequence[Listener] = (),
        records_visits: bool = False,
        takes_browsers: bool = False,
    ) -> None:
        self.session, self._listeners = session, listeners
        self.records_visits, self.takes_browsers = records_visits, takes_browsers
        self.events = Broadcast[Event | None](_EVENT_BACKLOG)
        self.recent, self.claims, self.screens = RecentFaces(), Claims(), Screens()
        self.browsers = BrowserCameras(self._open)
        self.fixed: dict[str, Station] = {}
        """The cameras that are not browsers."""

    def add_camera(self, name: str, scene: Scene | None = None) -> Pipeline:
        """Before the server starts. The caller feeds the pipeline."""
        self.fixed[name], pipeline = self._open(name, scene)
        return pipeline

    def stations(self) -> list[Station]:
        return [*self.fixed.values(), *self.browsers.stations()]

    def station(self, name: str) -> Station:
        """With an empty name, the first."""
        for station in self.stations():
            if name in ("", station.name):
                return station
        raise LiveRecogError(
            f"There is no camera called {name}. Pair this screen again." if name else NO_BROWSER_YET
        )

    def on_event(self, event: Event) -> None:
        self.events.send(event)

    def stop(self) -> None:
        """None tells each listener to hang up."""
        self.events.send(None)

    def _open(self, name: str, scene: Scene | None = None) -> tuple[Station, Pipeline]:
        station = Station(
            name, self.session.analyser.model, SelfEnrolment(self.session, self.claims, name)
        )
        return station, self.session.tracker(
            name, [station, self.recent, self, *self._listeners], scene
        )
