"""Lock must lock, and a kiosk on a network must not speak in the clear."""

import io
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from PIL import Image

from live_recog.kiosk.keys import own_certificate
from tests.support import TOKEN, assert_one_line, photo_of, run, sees

linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs 127.0.0.2 and /proc")


def is_blank(page):
    page.wait_for_selector("#lock", state="detached")
    return (
        "Cleo" not in page.locator("html").inner_html()
    )  # unlike content(), it waits out a reload


def signed_in(open_page, link, **options):
    page = open_page(link, **options)
    page.wait_for_selector("#attendance li")
    return page


def test_after_lock_nothing_in_the_history_opens_the_page_and_other_tabs_are_blank(
    stage, open_page
):
    link = stage.operator
    page = signed_in(open_page, link)
    other = signed_in(open_page, f"{stage.address}/operator", beside=page)
    page.click("#lock")
    assert is_blank(other)
    page.wait_for_url(f"{stage.address}/")
    page.goto(link)
    sees(page, "body", "Locked")
    page.fill("[name=code]", link.partition("=")[2])
    page.click("button")
    page.get_by_text("not the latest code").wait_for()
    page.fill("[name=code]", stage.access.code.lower())
    page.click("button")
    page.wait_for_selector("#attendance li")


def test_lock_holds_when_the_server_cannot_be_reached(stage, open_page):
    page = signed_in(open_page, stage.operator)
    page.route("**/*", lambda route: route.abort())
    page.click("#lock")
    assert is_blank(page)
    again = open_page(f"{stage.address}/operator", beside=page)
    sees(again, "body", "Locked")


def test_it_locks_by_itself_after_idle_minutes(stage, open_page):
    page = open_page(stage.address)
    page.clock.install()
    page.goto(stage.operator)
    page.wait_for_selector("#attendance li")
    cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
    page.clock.fast_forward("05:01")
    page.wait_for_url(f"{stage.address}/")
    assert httpx.get(f"{stage.address}/api/people", cookies=cookies).status_code == 401


@linux
def test_on_a_network_it_is_https_and_a_screen_has_its_own_lasting_key(
    cast, start_kiosk, open_page
):
    kiosk = start_kiosk("--host", "127.0.0.2")
    assert kiosk.screen.startswith("https://127.0.0.2")
    key, plain = kiosk.screen.partition("=")[2], kiosk.screen.partition("?")[0]
    assert kiosk.api.get("people", headers={"Authorization": f"Bearer {key}"}).status_code == 401
    page = signed_in(open_page, kiosk.operator)
    assert kiosk.process.stdout.readline().startswith("Its SHA-256")
    assert kiosk.process.stdout.readline().split()[-1].startswith(f"{plain}operator?token=")
    page.click("#lock")
    page.wait_for_selector("[name=code]")
    page.goto(plain)
    sees(page, "body", "This screen is not set up")
    page.goto(kiosk.screen)
    sees(page, ".face", "unknown")
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["expires"] > 0) == (True, True, True)

    files = {path: path.read_bytes() for path in Path("data/live-recog/kiosk").iterdir()}
    assert not any(path.stat().st_mode & 0o077 for path in files)
    kiosk.stop()
    start_kiosk("--host", "127.0.0.2", "--port", str(urlsplit(plain).port))
    page.goto(plain)
    sees(page, ".face", "unknown")
    assert {path: path.read_bytes() for path in files} == files


@linux
def test_the_users_own_certificate_or_none(cast, start_kiosk):
    made = own_certificate("127.0.0.2")
    cert, key = shutil.move(made.file, "mine.pem"), shutil.move(made.key_file, "mine.key")
    assert (
        start_kiosk("--host", "127.0.0.2", "--tls-cert", cert, "--tls-key", key)
        .api.get("people")
        .json()
    )
    assert start_kiosk("--host", "127.0.0.2", "--no-tls").screen.startswith("http://")
    assert_one_line(run("kiosk", "--tls-cert", cert, "--tls-key", "camera.mp4"), "matching pair")


def test_an_upload_never_touches_the_disk(stage, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    photo = photo_of("Ben").read_bytes() + bytes(5_000_000)
    answer = httpx.post(
        f"{stage.address}/api/identify",
        files={"photo": photo},
        headers={"Authorization": f"Bearer {TOKEN}"},
        timeout=60,
    )
    assert answer.json()["faces"][0]["name"] == "Ben"


def saved(mode, size, kind, **options):
    file = io.BytesIO()
    Image.new(mode, size, "grey").save(file, kind, **options)
    return file.getvalue()


@linux
def test_memory_stays_under_a_gigabyte_whatever_is_uploaded(cast, start_kiosk):
    kiosk = start_kiosk()
    largest, huge = (saved("RGBA", (n, n), "PNG", compress_level=1) for n in (9_900, 10_900))
    padded = saved("RGBA", (8_900, 8_900), "PNG", compress_level=1) + bytes(90_000_000)
    costly = saved("RGB", (8_000, 8_000), "JPEG", progressive=True)
    photos = [padded, largest, padded, largest, huge, costly, saved("L", (1, 70_000), "PNG")]
    with ThreadPoolExecutor(len(photos)) as pool:
        answers = list(pool.map(lambda p: kiosk.api.post("identify", files={"photo": p}), photos))
    assert [answer.status_code for answer in answers] == [200] * 4 + [400] * 3
    status = Path(f"/proc/{kiosk.process.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) * 1024 < 10**9
    assert int(status.partition("VmRSS:")[2].split()[0]) * 1024 < 330_000_000  # given back
