"""Request bodies: kept in memory and never on disk, and so limited in size and in number."""

import asyncio
import ctypes
import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import cast

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from enroll.intake import Upload
from live_recog.kiosk import limits
from live_recog.kiosk.refusals import refusal

_PHOTO_PATHS = ("/api/identify", "/api/people", "/api/roster", "/api/roster/photos")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def upload_of(file: UploadFile) -> Upload:
    # Some decoders take their own copy of the file.
    allowed = limits.MAX_DECODING_BYTES - (file.size or 0)
    # A spooled file moves to disk once it is asked for its descriptor, and Pillow asks. So Pillow
    # gets the buffer inside it, which `tempfile` documents.
    buffer = cast("SpooledTemporaryFile[bytes]", file.file)._file
    return Upload(file.filename or "photo", buffer, allowed)


class PhotoWorker:
    """Reads one request's photos at a time, since one photo can take most of the memory allowed."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        if platform.libc_ver()[0] == "glibc":
            # Left alone, it keeps what one large photo used, and the next comes on top of that.
            # Blocks larger than a 1080p frame now go back to the system as soon as they are freed.
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 7_000_000)
            ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 16_000_000)

    async def run[Done](self, work: Callable[[], Done]) -> Done:
        return await asyncio.wrap_future(self._thread.submit(work))


class BodyLimits:
    """A request waits, unread, until its body fits beside those that are being handled."""

    def __init__(self, app: ASGIApp) -> None:
        MultiPartParser.spool_max_size = limits.MAX_REQUEST_BYTES
        self._app = app
        self._held_bytes = 0
        self._freed = asyncio.Condition()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        has_photos = scope["path"] in _PHOTO_PATHS and "multipart/form-data" in request.headers.get(
            "content-type", ""
        )
        most = limits.MAX_REQUEST_BYTES if has_photos else limits.MAX_PLAIN_REQUEST_BYTES
        if scope["path"] == "/api/screen/frame":
            most = limits.MAX_FRAME_BYTES
        stated = request.headers.get("content-length", "")
        if stated.isdigit() and int(stated) > most:
            await refusal(request, 413, _too_large(most))(scope, receive, send)
            return
        share = has_photos * (int(stated) if stated.isdigit() else most)
        async with self._freed:
            await self._freed.wait_for(lambda: self._held_bytes + share <= limits.MAX_REQUEST_BYTES)
            self._held_bytes += share
        try:
            await self._app(scope, _limited(receive, most, has_photos), send)
        finally:
            self._held_bytes -= share
            async with self._freed:
                self._freed.notify_all()


def _too_large(most: int) -> str:
    return f"The request is larger than {most / 10**6:g} MB. Send less at once."


def _limited(receive: Receive, most: int, others_wait: bool) -> Receive:
    """For a body that is sent in chunks with no stated length, or that stops coming."""
    received, more = 0, others_wait

    async def limited() -> Message:
        nonlocal received, more
        try:
            message = await asyncio.wait_for(receive(), limits.STALLED_UPLOAD_S if more else None)
        except TimeoutError:
            raise HTTPException(408, "The upload stopped partway. Send it again.") from None
        received, more = (
            received + len(message.get("body", b"")),
            more and message.get("more_body", False),
        )
        if received > most:
            raise HTTPException(413, _too_large(most))
        return message

    return limited
