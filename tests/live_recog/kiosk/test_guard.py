import re
import sys
from types import SimpleNamespace

import httpx
import pytest

from live_recog.kiosk import access, limits
from live_recog.kiosk.access import Access
from live_recog.kiosk.guard import Site
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.limits import RateLimit, TooFast
from live_recog.kiosk.serving import listen, web_server
from tests.support import SCREEN_KEY, TOKEN


@pytest.fixture
def client(cast, request):
    host = getattr(request, "param", "127.0.0.1")
    site, keys = host if isinstance(host, Site) else Site(host), Access(TOKEN, SCREEN_KEY)
    with (
        listen(site.host, 0) as listener,
        web_server(Hub(cast), keys, site, listener),
        httpx.Client(base_url=f"http://{site.host}:{listener.getsockname()[1]}") as client,
    ):
        client.access = keys
        yield client


FRAME = "/api/screen/frame?screen=a-screen"


def test_every_call_but_health_needs_the_token(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    calls = [(method, re.sub(r"{.*}", "1", path)) for path in paths for method in paths[path]]
    assert len(calls) > 12
    for method, path in [
        *calls,
        ("get", "/operator"),
        ("post", "/api/watch"),
        ("get", "/static/../pages/operator.html"),
    ]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}):
            expected = 200 if path == "/api/health" else 401
            assert client.request(method, path, headers=headers).status_code == expected, path


def test_the_link_opens_the_operators_page_once_and_lock_ends_the_session(client):
    link = {"token": client.access.code}
    assert client.get("/operator", params=link).status_code == 200
    assert len(client.get("/api/people").json()) == 4
    cookies = dict(client.cookies)
    client.post("/operator/lock")
    assert httpx.get(client.base_url.join("/api/people"), cookies=cookies).status_code == 401
    assert client.get("/operator", params=link).status_code == 401
    assert (
        client.get("/api/people", headers={"Authorization": f"Bearer {link['token']}"}).status_code
        == 401
    )


def test_a_link_is_used_up_even_by_someone_who_is_signed_in(client):
    links = []
    for _ in range(2):
        links.append({"token": client.access.code})
        assert client.get("/operator", params=links[-1]).status_code == 200
    client.post("/operator/lock")
    assert [client.get("/operator", params=link).status_code for link in links] == [401, 401]


def test_the_token_works_in_a_header_or_the_form_but_never_in_an_address(client):
    for path in ("/operator", "/api/people"):
        assert client.get(path, params={"token": TOKEN}).status_code == 401
    assert client.post("/operator/sign-in", data={"code": TOKEN}).status_code == 303
    assert client.get("/api/people").status_code == 200


def test_guessing_codes_is_slowed_but_the_token_still_works(client):
    answers = [
        client.post("/operator/sign-in", data={"code": "guess"}).status_code for _ in range(12)
    ]
    assert answers == [401] * 10 + [429] * 2
    assert client.get("/operator", params={"token": client.access.code}).status_code == 429
    assert client.post("/operator/sign-in", data={"code": TOKEN}).status_code == 303


def test_only_a_persons_input_keeps_a_session_open(client, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    client.get("/operator", params={"token": client.access.code})
    clock[0] = 200
    client.post("/operator/active")
    for clock[0], status in ((450, 200), (501, 401)):
        assert client.get("/api/people").status_code == status
    assert client.post("/operator/active").status_code == 401


def test_lock_ends_a_stream_that_the_session_opened(stage):
    with httpx.Client(base_url=stage.address, timeout=20) as client:
        client.get(stage.operator)
        with client.stream("GET", "/api/events") as stream:
            lines = stream.iter_lines()
            next(lines)
            client.post("/operator/lock")
            stage.show(("Ben", 250, 150))
            assert "Ben" not in "".join(lines)


@pytest.mark.parametrize("path", ["/operator", "/api/people", "/static/nothing.js"])
def test_a_refusal_is_a_page_in_a_browser_and_json_elsewhere(client, path):
    page = client.get(path, headers={"Accept": "text/html,*/*"})
    assert (page.is_error, page.text.startswith("<!doctype html>")) == (True, True)
    assert client.get(path).json()["detail"]


@pytest.mark.parametrize(
    "client", [Site("127.0.0.1", False, "https://door.example")], indirect=True
)
def test_behind_a_proxy_its_address_is_accepted_and_screens_need_their_link(client):
    proxied = {"Host": "door.example", "Origin": "https://door.example"}
    assert client.get("/", headers=proxied).status_code == 401
    opened = client.get("/", params={"token": SCREEN_KEY}, headers=proxied)
    assert (opened.status_code, "Secure" in opened.headers["Set-Cookie"]) == (200, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "127.0.0.1.evil.example:80"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
    ],
    ids=str,
)
def test_another_site_is_refused_even_with_the_token(client, headers):
    for path in ("/", "/api/people", "/api/snapshots/1"):
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        assert client.get(path, headers=headers | bearer).status_code == 403


def test_another_site_cannot_watch_or_frame_the_camera(client):
    assert client.post(FRAME, headers={"Origin": "http://evil.example"}).status_code == 403
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on 127.0.0.2")
@pytest.mark.parametrize("client", ["127.0.0.2"], indirect=True)
def test_on_another_address_everything_needs_the_token(client):
    paths = ["/", "/static/live.js", "/api/health", "/api/openapi.json"]
    assert {client.get(path).status_code for path in paths} == {401}
    assert client.post(FRAME).status_code == 401
    client.get("/", params={"token": SCREEN_KEY})
    assert {client.get(path).status_code for path in paths} == {200}
    assert client.get("/api/people").status_code == 401  # a visitor's screen cannot operate
    assert client.get("/operator", params={"token": SCREEN_KEY}).status_code == 401


@pytest.mark.parametrize("client", [Site("127.0.0.1", False, "http://door.example")], indirect=True)
def test_a_pairing_link_sets_up_one_screen_and_never_holds_the_lasting_key(client):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    (link,) = client.post("/api/pairings", json={"camera": "A & B"}, headers=bearer).json()
    query = httpx.URL(link["url"]).params
    assert (query["camera"], SCREEN_KEY in link["url"]) == ("A & B", False)
    assert link["qr"].startswith("data:image/svg")
    assert [httpx.get(client.base_url, params=query).status_code for _ in range(2)] == [200, 401]


def test_large_requests_are_refused(client, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUEST_BYTES", 5000)
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    assert client.post("/api/identify", files={"photo": bytes(6000)}).status_code == 413
    chunks = iter([b" " * 60_000] * 2)
    assert client.put("/api/settings", content=chunks).status_code == 413
    monkeypatch.undo()
    assert (
        "more than 50"
        in client.post("/api/people", data={"name": "x"}, files=[("photos", b"x")] * 51).text
    )


def test_the_rate_limit_recovers(monkeypatch):
    clock, rate = [0.0], RateLimit(2)
    monkeypatch.setattr("live_recog.kiosk.limits.time.monotonic", lambda: clock[0])
    rate.spend()
    rate.spend()
    with pytest.raises(TooFast):
        rate.spend()
    clock[0] = 61
    rate.spend()
