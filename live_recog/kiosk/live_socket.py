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
    name: str
    keep: bool
    consent: Literal[True]


class _Cancel(BaseModel):
    want: Literal["cancel"]


_REQUEST: TypeAdapter[_Next | _Enrol | _Cancel] = TypeAdapter(
    Annotated[_Next | _Enrol | _Cancel, Field(discriminator="want")]
)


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
                        result = await asyncio.wait_for(frames.get(), 10)
                        if result is None:
                            return
                        status = attempt.status if attempt else None
                        await socket.send_bytes(packer.pack(result, request.insight, status))
                        continue
                    hub.enrolment.cancel(attempt)
                    attempt = None
                    if isinstance(request, _Enrol):
                        try:
                            start = hub.enrolment.start
                            attempt = await run_in_threadpool(
                                start, request.name, request.keep, hub.latest
                            )
                        except LiveRecogError as error:
                            await socket.send_json({"refused": str(error)})
        except (ValidationError, KeyError, TimeoutError):
            await socket.close(_POLICY_VIOLATION)
        except WebSocketDisconnect:
            pass
        finally:
            hub.enrolment.cancel(attempt)

    return router
