"""The web application: pages and API, behind the guard."""

import mimetypes
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from cascades.errors import LiveRecogError
from enroll.people import NameTaken, NotEnrolled
from enroll.schema import GalleryError
from live_recog.kiosk.access import Access
from live_recog.kiosk.attendance_api import attendance_router
from live_recog.kiosk.desk_api import desk_router
from live_recog.kiosk.guard import Guard, Site, session_of
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.limits import TooFast
from live_recog.kiosk.pairing_api import pairing_router
from live_recog.kiosk.people_api import people_router
from live_recog.kiosk.recognition_api import recognition_router
from live_recog.kiosk.refusals import refusal
from live_recog.kiosk.roster_api import roster_router
from live_recog.kiosk.screen_api import screen_router
from live_recog.kiosk.uploads import BodyLimits, PhotoWorker
from live_recog.recognition.corrections import Unconfirmed

_HERE = Path(__file__).parent
_CONFIRM = "To go ahead, send it again with confirmed set to true."
_STATUSES: dict[type, int] = {NotEnrolled: 404, NameTaken: 409, TooFast: 429, GalleryError: 503}


def make_app(hub: Hub, access: Access, site: Site) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it text, which stops modules
    mimetypes.add_type("text/css", ".css")
    # The interactive API pages are off, because they load their scripts from the network.
    app = FastAPI(
        title="live-recog", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )

    @app.exception_handler(LiveRecogError)
    def explain(request: Request, error: LiveRecogError) -> Response:
        return refusal(request, _STATUSES.get(type(error), 400), str(error))

    @app.exception_handler(HTTPException)
    def refuse(request: Request, error: HTTPException) -> Response:
        response = refusal(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Unconfirmed)
    def ask(_: Request, error: Unconfirmed) -> Response:
        return JSONResponse({"detail": f"{error} {_CONFIRM}", "question": str(error)}, 409)

    @app.exception_handler(RequestValidationError)
    def explain_form(_: Request, error: RequestValidationError) -> Response:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()
        ]
        return JSONResponse({"detail": " ".join([*faults, "See /api/openapi.json."])}, 422)

    @app.get("/", include_in_schema=False)
    def visitor_page() -> Response:
        return FileResponse(_HERE / "pages" / "visitor.html")

    @app.get("/operator", include_in_schema=False)
    def operator_page() -> Response:
        return FileResponse(_HERE / "pages" / "operator.html")

    # These are async so that they share the guard's thread.
    @app.post("/operator/sign-in", include_in_schema=False)
    async def sign_in(request: Request, code: Annotated[str, Form()] = "") -> Response:
        if session := access.open_by_typing(code):
            cookie = site.cookie("operator", session, request)
            return RedirectResponse("/operator", 303, {"Set-Cookie": cookie})
        return refusal(request, 401, "That is not the latest code. Try again, or use the token.")

    @app.get("/operator/sign-in", include_in_schema=False)
    def back_to_sign_in() -> Response:
        return RedirectResponse("/operator")

    @app.post("/operator/active", include_in_schema=False, status_code=204)
    async def active(request: Request) -> None:
        access.note_activity(session_of(request))

    @app.post("/operator/lock", include_in_schema=False, status_code=204)
    async def lock(request: Request, sessions: list[str] | None = None) -> None:
        """The page drops its cookie first, in case this call never arrives, and names it here."""
        for session in [session_of(request)] if sessions is None else sessions:
            access.lock(session)

    # The guard checks the token. This only tells OpenAPI about it.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    photos = PhotoWorker()
    api.include_router(people_router(hub.session, photos))
    api.include_router(recognition_router(hub, photos))
    api.include_router(roster_router(hub.session, photos))
    api.include_router(attendance_router(hub.session))
    api.include_router(desk_router(hub))
    api.include_router(pairing_router(access, site))
    app.include_router(api)
    app.include_router(screen_router(hub))
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    return Guard(BodyLimits(app), access, site)
