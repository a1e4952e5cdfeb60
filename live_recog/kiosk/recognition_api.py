"""The HTTP API for recognising: photos, corrections, strictness, events, visits and health."""

import io
from collections.abc import AsyncIterable
from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel

from cascades.errors import LiveRecogError
from enroll.visits import Visit, list_visits, write_csv
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.people_api import check_confirmed
from live_recog.kiosk.uploads import PhotoWorker, upload_of
from live_recog.recognition.recogniser import checked_strictness
from live_recog.results import PhotoJson


class Correction(BaseModel):
    track: int
    name: str | None
    """Who the face is, or null for "not this person"."""
    confirmed: bool = True
    """If false, a face that is plainly not the person who has that name is refused."""


class Settings(BaseModel):
    strictness: float


class Health(BaseModel):
    status: Literal["ok", "camera_fault"]
    notice: str | None
    fps: float
    size: tuple[int, int] | None
    viewers: int
    records_visits: bool


def recognition_router(hub: Hub, worker: PhotoWorker) -> APIRouter:
    router, session = APIRouter(tags=["recognition"]), hub.session

    @router.post("/identify")
    async def identify(
        photo: Annotated[UploadFile, File()], cropped: Annotated[bool, Form()] = False
    ) -> PhotoJson:
        upload = upload_of(photo)
        faces = await worker.run(lambda: session.identify(upload, cropped))
        return PhotoJson(source=upload.name, faces=[face.to_json() for face in faces])

    @router.post("/corrections", status_code=204)
    def correct(correction: Correction) -> None:
        """Correct the label of a face that is in view.

        Snapshots of it that are stored under another name are then listed as `set_aside`.
        """
        in_view = hub.latest.faces if hub.latest else ()
        face = next((face for face in in_view if face.track == correction.track), None)
        if face is None:
            raise LiveRecogError("That face has left the picture. Try again while it is in view.")
        if correction.name is None:
            session.not_this_person(face)
        else:
            check_confirmed(session.this_is(face, correction.name, confirmed=correction.confirmed))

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

    @router.get("/visits")
    def visits(most: Annotated[int, Query(ge=1, le=100_000)] = 200) -> list[Visit]:
        """The latest recorded visits, oldest first."""
        return list_visits(session.gallery, most)

    @router.get("/visits.csv", response_class=Response)
    def visits_csv() -> Response:
        text = io.StringIO(newline="")
        write_csv(list_visits(session.gallery), text)
        headers = {"Content-Disposition": "attachment; filename=visits.csv"}
        return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")

    @router.get("/health")
    def health() -> Health:
        fault, latest = hub.camera_fault(), hub.latest
        return Health(
            status="camera_fault" if fault else "ok",
            notice=fault,
            fps=round(hub.frame_rate(), 1),
            size=(latest.frame.grey.shape[1], latest.frame.grey.shape[0]) if latest else None,
            viewers=len(hub.frames),
            records_visits=hub.records_visits,
        )

    return router
