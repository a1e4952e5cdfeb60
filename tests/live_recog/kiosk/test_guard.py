import re
import sys

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from live_recog.kiosk import guard
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.limits import RateLimit, TooFast
from live_recog.kiosk.serving import web_server

TOKEN = "a-token-for-the-tests"


@pytest.fixture
def client(cast, request):
    host = getattr(request, "param", "127.0.0.1")
    with web_server(Hub(cast), TOKEN, host, 0) as address, httpx.Client(base_url=address) as client:
        yield client


def socket_url(client):
    return str(client.base_url.copy_with(scheme="ws", path="/api/live"))


def test_every_call_but_health_needs_the_token(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    calls = [(method, re.sub(r"{.*}", "1", path)) for path in paths for method in paths[path]]
    assert len(calls) > 12
    for method, path in [*calls, ("get", "/operator"), ("get", "/static/../pages/operator.html")]:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer"}):
            expected = 200 if path == "/api/health" else 401
            assert client.request(method, path, headers=headers).status_code == expected, path


def test_the_link_opens_the_operators_page_until_it_is_locked(client):
    assert client.get("/operator", params={"token": TOKEN}).status_code == 200
    assert TOKEN not in str(client.cookies)
    assert len(client.get("/api/people").json()) == 4
    client.post("/operator/lock")
    assert client.get("/api/people").status_code == 401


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
        assert client.get(path, params={"token": TOKEN}, headers=headers).status_code == 403


def test_another_site_cannot_watch_or_frame_the_camera(client):
    with pytest.raises(InvalidStatus):
        connect(socket_url(client), origin="http://evil.example")
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on 127.0.0.2")
@pytest.mark.parametrize("client", ["127.0.0.2"], indirect=True)
def test_on_another_address_everything_needs_the_token(client):
    paths = ["/", "/static/live.js", "/api/health", "/api/openapi.json"]
    assert {client.get(path).status_code for path in paths} == {401}
    with pytest.raises(InvalidStatus):
        connect(socket_url(client))
    client.get("/", params={"token": TOKEN})
    assert {client.get(path).status_code for path in paths} == {200}
    assert client.get("/api/people").status_code == 401  # a visitor's screen cannot operate


def test_large_requests_are_refused(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUEST_BYTES", 5000)
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    assert client.post("/api/identify", files={"photo": bytes(6000)}).status_code == 413
    chunks = iter([b" " * 3000] * 2)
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
