"""The screen's WebSocket. Frames go only when asked for, so a stalled page costs nothing."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from cascades.errors import LiveRecogError
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.limits import MAX_VIEWERS
from live_recog.kiosk.packets import Packer
from live_recog.kiosk.self_enrolment import Attempt

_POLICY_VIOLATION, _TRY_LATER = 1008, 1013


class _Next(BaseModel):
    want: Literal["frame"]
    insight: bool = False


class _Enrol(BaseModel):
    want: Literal["enrol"]
    visitor: int | None
    """Whose turn the form was filled in."""
    name: str
    keep: bool
    consent: Literal[True]


class _Cancel(BaseModel):
    want: Literal["cancel"]


_REQUEST: TypeAdapter[_Next | _Enrol | _Cancel] = TypeAdapter(
    Annotated[_Next | _Enrol | _Cancel, Field(discriminator="want")]
)


def _act(hub: Hub, request: _Enrol | _Cancel, earlier: Attempt | None) -> Attempt | None:
    visitor = hub.visitors.current
    hub.enrolment.abandon(earlier)
    if isinstance(request, _Enrol):
        own = visitor if visitor and visitor.number == request.visitor else None
        return hub.enrolment.start(request.name, request.keep, own, hub.latest)
    if earlier:
        hub.enrolment.cancel(earlier)
    return None


def live_router(hub: Hub) -> APIRouter:
    router, packer = APIRouter(), Packer(hub)

    @router.websocket("/api/live")
    async def live(socket: WebSocket) -> None:
        await socket.accept()
        if len(hub.frames) >= MAX_VIEWERS:
            await socket.close(_TRY_LATER)
            return
        attempt: Attempt | None = None
        try:
            with hub.frames.listen() as frames:
                while True:
                    request = _REQUEST.validate_json(await socket.receive_text())
                    if isinstance(request, _Next):
                        shown = await asyncio.wait_for(frames.get(), 10)
                        if shown is None:
                            return
                        status = (
                            attempt.status if attempt and attempt.visitor is shown.visitor else None
                        )
                        await socket.send_bytes(packer.pack(shown, request.insight, status))
                        continue
                    earlier, attempt = attempt, None
                    try:
                        attempt = await run_in_threadpool(_act, hub, request, earlier)
                    except LiveRecogError as error:
                        await socket.send_json({"refused": str(error)})
        except (ValidationError, KeyError, TimeoutError):
            await socket.close(_POLICY_VIOLATION)
        except WebSocketDisconnect:
            pass
        finally:
            hub.enrolment.abandon(attempt)

    return router
