"""A browser as the camera, with Chromium playing a file as its webcam."""

import sys
from urllib.parse import urlsplit

import cv2
import httpx
import numpy as np
import pytest

from tests.support import eventually, next_state, room, sees, standing, turning


@pytest.fixture
def webcam(tmp_path):
    chromium = pytest.importorskip("benchmarks.chromium")
    return chromium.write_camera(tmp_path / "ben.y4m", turning("Ben", 19), 15)


def allow(page):
    page.context.grant_permissions(["camera"])
    return page


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on 127.0.0.2")
def test_a_tablet_is_paired_by_a_link_that_works_once(cast, start_kiosk, open_page):
    kiosk = start_kiosk("--source", "browser", "--host", "127.0.0.2", "--record-visits")
    desk = open_page(kiosk.operator)
    desk.click("[value=setup]")
    desk.fill("#pair input", "Front door")
    desk.click("#pair button")
    shown = cv2.imdecode(
        np.frombuffer(desk.locator("#qr").screenshot(), np.uint8), cv2.IMREAD_COLOR
    )
    link = desk.text_content("#pair-link")
    readers = cv2.QRCodeDetector(), cv2.QRCodeDetectorAruco()  # one alone misses a rare code
    assert link in {reader.detectAndDecode(shown)[0] for reader in readers}
    tablet = allow(open_page(link, 800, 1280))
    sees(tablet, "#home", "Hello, Ben!")
    sees(open_page(link), "body", "This screen is not set up")
    tablet.reload()
    sees(tablet, "header", "Front door")
    second = open_page(kiosk.screen, beside=tablet)
    sees(second, "header", "Front door 2")
    cameras = {"Front door", "Front door 2"}
    eventually(lambda: {visit["camera"] for visit in kiosk.api.get("visits").json()} == cameras)
    sees(desk, "#video", "Ben")
    second.close()
    eventually(lambda: "asleep" in (kiosk.api.get("health").json()["notice"] or ""))


def test_a_refused_or_lost_camera_a_sleeping_tab_and_a_restart_each_recover(
    cast, start_kiosk, open_page
):
    def recovers():
        page.wait_for_selector("#notice", state="hidden")
        sees(page, ".face", "Ben")

    def hide(hidden):
        page.evaluate(
            """hidden => {
              Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
              document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    kiosk = start_kiosk("--source", "browser")
    page = open_page(kiosk.screen)
    page.get_by_text("may not use the camera").wait_for()
    allow(page)
    recovers()
    track = "document.querySelector('video').srcObject.getVideoTracks()[0]"
    page.evaluate(f"{track}.stop()")
    eventually(lambda: page.evaluate(f"{track}.readyState") == "live")
    recovers()
    hide(True)
    eventually(lambda: "asleep" in (kiosk.api.get("health").json()["notice"] or ""))
    hide(False)
    recovers()
    page.evaluate(f"{track}.applyConstraints({{ width: 360, height: 480 }})")  # a turned tablet
    eventually(lambda: kiosk.api.get("health").json()["size"] == [360, 480])
    recovers()
    kiosk.stop()
    page.wait_for_selector("#notice")
    start_kiosk("--source", "browser", "--port", str(urlsplit(kiosk.screen).port))
    recovers()


def test_a_screen_learns_nothing_of_a_picture_and_cannot_watch_another_camera(cast, start_kiosk):
    kiosk = start_kiosk("--source", "browser", "--record-visits")
    jpeg = cv2.imencode(".jpg", standing("Ben", 1)[0])[1].tobytes()
    with httpx.Client(base_url=f"{kiosk.screen}api") as screen:
        while (state := next_state(screen, jpeg))["faces"][0]["label"] != "picture":
            assert (state["faces"][0]["label"], "Ben" in str(state)) == ("checking", False)
        assert "Ben" not in str(next_state(screen, jpeg, insight=True)["insight"]["people"])
        form = {
            "want": "capture",
            "visitor": state["visitor"],
            "name": "X",
            "purpose": "claim",
            "consent": True,
        }
        assert "Turn your head" in screen.post("screen/ask?screen=a-screen", json=form).text
        assert screen.post("watch").status_code == 401
        huge = cv2.imencode(".jpg", cv2.resize(room() * 0, (4000, 3000)))[1].tobytes()
        for body, status in ((b"words", 400), (huge, 400), (bytes(1_100_000), 413)):
            assert screen.post("screen/frame?screen=a-screen", content=body).status_code == status
    assert kiosk.api.get("visits").json() == []
