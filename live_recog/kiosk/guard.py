"""Who may ask for what. Every request passes here before any of its body is read."""

import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from live_recog.kiosk.access import Access, same
from live_recog.kiosk.limits import TooFast
from live_recog.kiosk.refusals import refusal

LOOPBACK = ("127.0.0.1", "localhost", "::1")

# What a refusal's page needs, and what the visitor's screen needs. The rest is the operator's.
_OPEN_PATHS = ("/operator/sign-in", "/operator/lock", "/static/base.css", "/static/mark.svg")
_SCREEN_PATHS = (
    "/",
    "/api/screen/frame",
    "/api/screen/ask",
    "/api/screen/eigenfaces",
    "/api/health",
    "/api/openapi.json",
)
_SCREEN_COOKIE_S = 400 * 86400  # the longest that browsers keep one
_FOREIGN = "The request came from another site or host name. Use the printed link."
_NO_TOKEN = "This needs the token, as Authorization: Bearer. The kiosk prints it at start."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Site:
    """Where the kiosk is reached."""

    host: str
    tls: bool = False
    public_url: str | None = None
    """The scheme, host and port of a proxy in front of it."""

    @property
    def is_local(self) -> bool:
        """Whether only this machine can reach it."""
        return self.host in LOOPBACK and not self.public_url

    def origin(self, host: str, port: int) -> str:
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    def cookie(self, role: str, value: str, request: HTTPConnection) -> str:
        """A `Set-Cookie` value. Lock must be able to drop an operator's even with no server."""
        secure = self.tls or (self.public_url or "").startswith("https")
        lasting = f"; SameSite=Lax; HttpOnly; Max-Age={_SCREEN_COOKIE_S}"
        rules = (lasting if role == "screen" else "; SameSite=Strict") + "; Secure" * secure
        return f"{cookie_name(role, request)}={value}; Path=/{rules}"


def cookie_name(role: str, connection: HTTPConnection) -> str:
    """Browsers share cookies between ports, so two kiosks on one machine need two names."""
    return f"live-recog-{role}-{(connection.scope.get('server') or ('', 0))[1]}"


def session_of(request: HTTPConnection) -> str:
    return request.cookies.get(cookie_name("operator", request), "")


class _Locked(Exception):
    """The session that a stream was opened with has ended."""


class Guard:
    def __init__(self, app: ASGIApp, access: Access, site: Site) -> None:
        self._app, self._access, self._site = app, access, site
        machine = socket.gethostname().lower()
        self._hosts = {*LOOPBACK, urlsplit(site.public_url or "").hostname}
        if site.host not in LOOPBACK:
            self._hosts |= {site.host.lower(), machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, cookies = HTTPConnection(scope), list[str]()
        session = ""  # set where the request rests on one

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                for cookie in cookies:
                    headers.append("Set-Cookie", cookie)
            if message.get("more_body") and session and not self._access.is_open(session):
                raise _Locked
            await send(message)

        if self._is_foreign(request):
            await refusal(request, 403, _FOREIGN)(scope, receive, marked)
            return
        if not self._needs_no_session(request, cookies):
            try:
                session = self._session(request, cookies)
            except TooFast as error:
                await refusal(request, 429, str(error))(scope, receive, marked)
                return
            if not session:
                await refusal(request, 401, _NO_TOKEN)(scope, receive, marked)
                return
        try:
            await self._app(scope, receive, marked)
        except* _Locked:
            await send({"type": "http.response.body"})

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
        own = f"{'https' if self._site.tls else 'http'}://{authority}"
        if request.headers.get("origin", own).lower() not in (own, self._site.public_url):
            return True
        # Pictures and scripts are fetched with no Origin. A link to a page may come from anywhere.
        from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return from_elsewhere and request.headers.get("sec-fetch-dest") != "document"

    def _needs_no_session(self, request: HTTPConnection, cookies: list[str]) -> bool:
        path, key = request.scope["path"], self._access.screen_key
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if path in _OPEN_PATHS or same(bearer, self._access.token):
            return True
        if path not in _SCREEN_PATHS and not path.startswith("/static/"):
            return False
        if self._site.is_local:
            return True
        held = same(request.cookies.get(cookie_name("screen", request), ""), key)
        offered = request.query_params.get("token", "")
        if path == "/" and (self._access.use_pairing(offered) or held or same(offered, key)):
            cookies.append(self._site.cookie("screen", key, request))  # renewed at every opening
            return True
        return held

    def _session(self, request: HTTPConnection, cookies: list[str]) -> str:
        """The request's open session, or a new one for the printed link. Empty if there is none."""
        session, code = session_of(request), request.query_params.get("token")
        is_link = code is not None and request.scope["path"] == "/operator"
        # A link is used up even by someone who is signed in, since it is in their history now.
        if is_link and (same(str(code), self._access.code) or not self._access.is_open(session)):
            opened = self._access.open_by_code(str(code))
            if opened and not self._access.is_open(session):
                session = opened
                cookies.append(self._site.cookie("operator", session, request))
        return session if self._access.is_open(session) else ""
