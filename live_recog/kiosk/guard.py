"""Who may ask for what. Every request passes here before any of its body is read."""

import hmac
import socket
from typing import Literal

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from live_recog.kiosk.limits import MAX_REQUEST_BYTES

LOOPBACK = ("127.0.0.1", "localhost", "::1")

# All that the visitor's screen needs. Whatever is not listed is the operator's.
_SCREEN_PATHS = ("/", "/api/live", "/api/health", "/api/openapi.json")
_TOO_LARGE = (
    f"The request is larger than {MAX_REQUEST_BYTES // 10**6} MB. Send fewer photos at once."
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Role = Literal["screen", "operator"]


def cookie_name(role: Role, connection: HTTPConnection) -> str:
    """Browsers share cookies between ports, so two kiosks on one machine need two names."""
    return f"live-recog-{role}-{connection.url.port}"


class Guard:
    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app, self._token, self._local = app, token, host in LOOPBACK
        machine = socket.gethostname().lower()
        self._hosts = {
            *LOOPBACK,
            *(() if self._local else (host.lower(), machine, f"{machine}.local")),
        }
        # A screen's cookie is not the token, so a browser left with visitors cannot operate.
        self._cookies: dict[Role, str] = {
            role: hmac.new(token.encode(), role.encode(), "sha256").hexdigest()
            for role in ("screen", "operator")
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        path = scope["path"]
        role: Role = (
            "screen" if path in _SCREEN_PATHS or path.startswith("/static/") else "operator"
        )
        length = request.headers.get("content-length", "0")
        if self._is_foreign(request):
            refusal = 403, "The request came from another site or host name. Use the printed link."
        elif not self._is_allowed(request, role):
            refusal = 401, "This needs the token. Open the link that the kiosk printed at start."
        elif length.isdigit() and int(length) > MAX_REQUEST_BYTES:
            refusal = 413, _TOO_LARGE
        else:
            await self._app(scope, _limited(receive), self._marked(send, request, role))
            return
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
            return
        headers = _HEADERS | ({"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else {})
        await JSONResponse({"detail": refusal[1]}, refusal[0], headers)(scope, receive, send)

    def _is_foreign(self, request: HTTPConnection) -> bool:
        authority = request.headers.get("host", "").lower()
        name = (
            authority
            if authority.endswith("]") or ":" not in authority
            else authority.rpartition(":")[0]
        )
        reached_at = (request.scope.get("server") or ("",))[0]
        if name.strip("[]") not in {*self._hosts, reached_at}:
            return True
        if request.headers.get("origin", f"http://{authority}").lower() != f"http://{authority}":
            return True
        # Pictures and scripts are fetched with no Origin. A link to a page may come from anywhere.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return from_elsewhere and request.headers.get("sec-fetch-dest") != "document"

    def _is_allowed(self, request: HTTPConnection, role: Role) -> bool:
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return (
            (role == "screen" and self._local)
            or _same(bearer, self._token)
            or _same(request.query_params.get("token", ""), self._token)
            or any(
                _same(request.cookies.get(cookie_name(held, request), ""), self._cookies[held])
                for held in (role, "operator")
            )
        )

    def _marked(self, send: Send, request: HTTPConnection, role: Role) -> Send:
        is_page = request.scope["path"] in ("/", "/operator")
        by_link = is_page and _same(request.query_params.get("token", ""), self._token)

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if by_link:
                    cookie = f"{cookie_name(role, request)}={self._cookies[role]}"
                    headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        return marked


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _limited(receive: Receive) -> Receive:
    """For a body that is sent in chunks, with no stated length."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > MAX_REQUEST_BYTES:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return limited
