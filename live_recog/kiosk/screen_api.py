"""What the pages ask for many times a second. A frame goes only when asked for, so a stalled page
costs nothing. These are plain requests, because iPads refuse a WebSocket to a self-signed server.
"""

import asyncio
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from enroll.names import tidy_name
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.insight import eigenfaces_for_page, insight_into
from live_recog.kiosk.packets import pack
from live_recog.kiosk.screens import Screen
from live_recog.kiosk.self_enrolment import Purpose
from live_recog.kiosk.station import Shown, Station

ScreenId = Annotated[str, Query(min_length=8, max_length=40)]

_WAIT_S = 1.0
_UNNAMED = "Tablet"


class _Begin(BaseModel):
    want: Literal["capture"]
    visitor: int | None
    """Whose turn the form was filled in."""
    name: str
    purpose: Purpose
    consent: Literal[True]


class _Other(BaseModel):
    want: Literal["cancel", "claim", "leave"]


async def _frame_after(station: Station, index: int | None) -> Shown:
    with station.frames.listen() as frames, suppress(TimeoutError):
        if station.shown.result.frame.index == index:
            await asyncio.wait_for(frames.get(), _WAIT_S)
    if (fault := station.fault()) and not station.shown.result.frame.notice:
        raise HTTPException(503, fault)
    return station.shown


def _act(station: Station, screen: Screen, request: _Begin | _Other) -> None:
    earlier, visitor = screen.attempt, station.visitors.current
    if isinstance(request, _Begin):
        station.enrolment.abandon(earlier)
        screen.attempt, own = (
            None,
            visitor if visitor and visitor.number == request.visitor else None,
        )
        screen.attempt = station.enrolment.start(
            request.name, request.purpose, own, station.shown.result
        )
    elif earlier and request.want == "cancel":
        screen.attempt = None
        station.enrolment.cancel(earlier)
    elif earlier and request.want == "claim" and earlier.visitor is visitor:
        station.enrolment.claim_instead(earlier)


def screen_router(hub: Hub) -> APIRouter:
    router = APIRouter(prefix="/api", include_in_schema=False)

    @router.post("/screen/frame")
    async def frame(
        request: Request,
        screen: ScreenId,
        camera: str = "",
        after: int | None = None,
        insight: bool = False,
    ) -> Response:
        """A page that should be a camera is told so with 204, and then sends a JPEG each time."""
        own, jpeg = hub.screens.hear(screen), await request.body()
        is_camera = hub.takes_browsers and camera not in hub.fixed
        if not is_camera:
            station = hub.station(camera if len(hub.fixed) > 1 else "")
            shown = await _frame_after(station, after)
        elif jpeg:
            station, shown = await run_in_threadpool(
                hub.browsers.label, screen, tidy_name(camera or _UNNAMED), jpeg, hub.fixed
            )
        else:
            return Response(status_code=204)
        extras = {
            "camera": station.name,
            "recordsVisits": hub.records_visits,
            "enrolment": own.attempt and own.attempt.status_for(shown.visitor),
            "insight": insight_into(shown, hub.session.refitter.latest()) if insight else None,
        }
        return Response(pack(shown, extras, picture=not is_camera))

    @router.get("/screen/eigenfaces")
    def eigenfaces() -> Response:
        return Response(eigenfaces_for_page(hub.session.eigenfaces))

    @router.post("/screen/ask", status_code=204)
    async def ask(
        screen: ScreenId,
        request: Annotated[_Begin | _Other, Body(discriminator="want")],
        camera: str = "",
    ) -> None:
        own = hub.screens.hear(screen)
        if request.want == "leave":
            hub.browsers.release(screen)
            if own.attempt:
                own.attempt.watched_at = 0.0
        else:
            await run_in_threadpool(_act, hub.station(camera), own, request)

    @router.post("/watch")
    async def watch(camera: str = "", after: int | None = None) -> Response:
        """For the operator, who may look through any camera."""
        station = hub.station(camera)
        shown = await _frame_after(station, after)
        return Response(pack(shown, {"camera": station.name}, picture=True, operator=True))

    return router
