"""The web application: pages, API and socket, behind the guard."""

from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from cascades.errors import LiveRecogError
from enroll.gallery import NameTaken, NotEnrolled
from enroll.schema import GalleryError
from live_recog.kiosk.guard import Guard, cookie_name
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.limits import TooFast
from live_recog.kiosk.live_socket import live_router
from live_recog.kiosk.people_api import people_router
from live_recog.kiosk.recognition_api import recognition_router
from live_recog.recognition.corrections import Unconfirmed

_HERE = Path(__file__).parent
_CONFIRM = "To go ahead, send it again with confirmed set to true."
_STATUSES: dict[type, int] = {NotEnrolled: 404, NameTaken: 409, TooFast: 429, GalleryError: 503}


def make_app(hub: Hub, token: str, host: str) -> ASGIApp:
    # The interactive API pages are off, because they load their scripts from the network.
    app = FastAPI(
        title="live-recog", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )

    @app.exception_handler(LiveRecogError)
    def explain(_: Request, error: LiveRecogError) -> Response:
        return JSONResponse({"detail": str(error)}, _STATUSES.get(type(error), 400))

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

    @app.post("/operator/lock", include_in_schema=False)
    def lock(request: Request) -> Response:
        response = Response(status_code=204)
        response.delete_cookie(cookie_name("operator", request))
        return response

    # The guard checks the token. This only tells OpenAPI about it.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    api.include_router(people_router(hub.session))
    api.include_router(recognition_router(hub))
    app.include_router(api)
    app.include_router(live_router(hub))
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    return Guard(app, token, host)
