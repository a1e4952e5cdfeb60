"""How a refusal is put: as a page for a person in a browser, and as JSON for a program."""

from functools import cache

from jinja2 import Environment, PackageLoader, Template
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse


def refusal(request: HTTPConnection, status: int, detail: str) -> HTMLResponse | JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status, headers)
    path = request.scope["path"]
    page = _page().render(
        screen=status == 401 and path == "/",
        locked=status in (401, 429) and path != "/",
        problem=detail if status != 401 or path == "/operator/sign-in" else "",
    )
    return HTMLResponse(page, status, headers)


@cache
def _page() -> Template:
    pages = Environment(loader=PackageLoader("live_recog.kiosk", "pages"), autoescape=True)
    return pages.get_template("refusal.html")
