"""The HTTP API for recognising: photos, strictness, events and health."""

from collections.abc import AsyncIterable
from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, UploadFile
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel

from live_recog.kiosk.hub import NO_BROWSER_YET, Hub
from live_recog.kiosk.station import Station
from live_recog.kiosk.uploads import PhotoWorker, upload_of
from live_recog.recognition.recogniser import checked_strictness
from live_recog.results import PhotoJson


class Settings(BaseModel):
    strictness: float


class CameraHealth(BaseModel):
    status: Literal["ok", "camera_fault"]
    notice: str | None
    fps: float
    size: tuple[int, int] | None

    @classmethod
    def of(cls, station: Station) -> CameraHealth:
        fault, (height, width) = station.fault(), station.shown.result.frame.grey.shape
        return cls(
            status="camera_fault" if fault else "ok",
            notice=fault,
            fps=round(station.frame_rate(), 1),
            size=None if fault else (width, height),
        )


class Health(CameraHealth):
    viewers: int
    records_visits: bool
    cameras: dict[str, CameraHealth]


def recognition_router(hub: Hub, worker: PhotoWorker) -> APIRouter:
    router, session = APIRouter(tags=["recognition"]), hub.session

    @router.post("/identify")
    async def identify(
        photo: Annotated[UploadFile, File()], cropped: Annotated[bool, Form()] = False
    ) -> PhotoJson:
        upload = upload_of(photo)
        faces = await worker.run(lambda: session.identify(upload, cropped))
        return PhotoJson(source=upload.name, faces=[face.to_json() for face in faces])

    @router.get("/settings")
    def settings() -> Settings:
        return Settings(strictness=session.refitter.fresh().strictness)

    @router.put("/settings")
    def change_settings(change: Settings) -> Settings:
        """Strictness is the percentage of strangers let through. It is kept in the gallery."""
        session.gallery.store_setting("strictness", repr(checked_strictness(change.strictness)))
        session.refitter.strictness = None
        return settings()

    @router.get("/events", response_class=EventSourceResponse)
    async def events() -> AsyncIterable[ServerSentEvent]:
        """Arrivals and departures, as server-sent events."""
        with hub.events.listen() as queue:
            yield ServerSentEvent(comment="listening")
            while event := await queue.get():
                yield ServerSentEvent(data=event.to_json())

    @router.get("/health")
    def health() -> Health:
        """The first camera that has a fault, or else the first, with all of them listed."""
        cameras = {station.name: CameraHealth.of(station) for station in hub.stations()}
        waiting = CameraHealth(status="camera_fault", notice=NO_BROWSER_YET, fps=0, size=None)
        worst = min(cameras.values(), key=lambda camera: camera.status == "ok", default=waiting)
        return Health(
            **vars(worst),
            viewers=len(hub.screens),
            records_visits=hub.records_visits,
            cameras=cameras,
        )

    return router
