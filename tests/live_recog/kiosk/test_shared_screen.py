"""The visitor's screen belongs to one visitor at a time. All of this runs in a real browser."""

import threading

import numpy as np
import pytest

from live_recog.kiosk import self_enrolment
from tests.support import eventually, grey_of, sees

BOB, CAROL, ADA = ("stranger", 250, 150), ("other", 250, 150), ("Ada", 250, 150)
NEARER_CAROL = (grey_of("other", 2, 2.3), 400, 100)
GREYS = """async (picture) => {
  await picture.decode?.();
  const context = new OffscreenCanvas(64, 64).getContext("2d");
  context.drawImage(picture, 0, 0);
  return [...context.getImageData(0, 0, 64, 64).data].filter((_, n) => n % 4 === 0);
}"""


@pytest.fixture
def screen(stage, open_page, monkeypatch):
    monkeypatch.setattr(self_enrolment, "CAPTURE_S", 1.5)
    return open_page(stage.address)


def fill_in(screen, name):
    screen.tap("#add")
    screen.fill("#name", name)
    screen.tap("#consent")


def view(screen):
    return screen.get_attribute("body", "data-view")


def in_view(screen, name):
    screen.wait_for_selector(f"body[data-view={name}]")


@pytest.mark.parametrize(
    "then", [[CAROL], [], [BOB, NEARER_CAROL]], ids=["replaced", "gone", "behind"]
)
def test_a_form_and_its_consent_go_with_their_visitor(stage, screen, then):
    stage.show(BOB)
    fill_in(screen, "Bob")
    stage.show(*then)
    in_view(screen, "home")
    stage.show(CAROL)
    screen.tap("#add")
    assert (screen.input_value("#name"), screen.is_checked("#consent")) == ("", False)


def test_someone_who_looked_away_gets_their_name_back_but_must_consent_again(stage, screen):
    stage.show(BOB)
    fill_in(screen, "Bob")
    stage.show()
    in_view(screen, "home")
    stage.show(BOB)
    in_view(screen, "form")
    assert (screen.input_value("#name"), screen.is_checked("#consent")) == ("Bob", False)


def test_a_queue_in_the_background_does_not_end_a_turn(stage, screen):
    stage.show(NEARER_CAROL)
    fill_in(screen, "Carol")
    stage.show(NEARER_CAROL, ("Ada", 60, 150))
    sees(screen, ".face", "Ada")
    assert (view(screen), screen.is_checked("#consent")) == ("form", True)


def test_a_greeting_is_never_on_the_screen_without_its_face(stage, screen):
    screen.evaluate("""() => {
      window.leaks = 0;
      const text = (selector) => document.querySelector(selector).textContent;
      const leaking = () => text("main").includes("Ada") && !text("#video").includes("Ada");
      new MutationObserver(() => (leaks += leaking()))
        .observe(document.body, { subtree: true, childList: true, characterData: true });
    }""")
    stage.show(ADA)
    sees(screen, "#home", "Hello, Ada!")
    stage.show(BOB)
    sees(screen, "#home", "Have we met?")
    assert screen.evaluate("leaks") == 0


def test_a_message_goes_with_its_visitor(stage, screen):
    stage.show(BOB)
    fill_in(screen, "Bob")
    screen.tap("#start")
    sees(screen, "#home", "Welcome, Bob!")
    sees(screen, ".face", "Bob")
    stage.show(CAROL)
    screen.wait_for_selector(".face.unknown")
    assert "Bob" not in screen.text_content("body")


def test_the_panel_closes_for_the_next_visitor_and_keeps_nothing(stage, screen):
    stage.show(ADA)
    sees(screen, ".face", "Ada")
    screen.tap("#explain")
    screen.fill("#rank", "1")
    screen.tap("[value=decision]")
    sees(screen, "#map", "Ada")
    stage.show(BOB)
    in_view(screen, "home")
    assert [screen.get_attribute(each, "src") for each in ("#crop", "#votes")] == [None, None]
    assert screen.input_value("#rank") != "1"
    assert "Ada" not in screen.text_content("#insight")


def pixels_of(screen, selector):
    return np.array(screen.eval_on_selector(selector, GREYS), float)


def test_a_visitor_rebuilds_their_face_and_pushes_an_eigenface(cast, stage, screen):
    stage.show(ADA)
    sees(screen, ".face", "Ada")
    screen.tap("#explain")
    errors = []
    for slider, rank in (("0", 0), ("0.3", 14), ("1", 150)):
        screen.fill("#rank", slider)
        sees(screen, "#play", f"Mean + {rank} of 150")
        errors.append(np.std(pixels_of(screen, "#mix") - pixels_of(screen, "#crop")))
    assert errors[0] > errors[1] > errors[2] < errors[0] / 2
    screen.fill("#rank", "0")
    screen.get_by_label("Push eigenface 3").fill("1")
    change = pixels_of(screen, "#mix") - pixels_of(screen, "#mean")
    assert np.corrcoef(change, cast.eigenfaces.components[2])[0, 1] > 0.9


def test_the_panel_holds_still_while_its_visitor_is_lost_for_a_moment(cast, stage, screen):
    stage.show(ADA)
    sees(screen, ".face", "Ada")
    screen.tap("#explain")
    screen.fill("#rank", "1")
    stage.show()
    screen.wait_for_selector("body:not(:has(.face)) #crop[src]")
    screen.locator(".waiting").wait_for()
    stage.show(ADA)
    sees(screen, "#play", "Mean + 150 of 150")


def test_start_does_not_tell_whether_a_name_is_enrolled(stage, screen):
    stage.show(BOB)
    fill_in(screen, "Ada")
    screen.tap("#start")
    in_view(screen, "capture")
    screen.locator("#problem").get_by_text("is taken").wait_for()
    assert screen.input_value("#name") == "Ada"


@pytest.mark.parametrize("step", ["consider", "store"])
def test_cancel_during_one_moment_stores_nobody(cast, stage, screen, monkeypatch, step):
    may_go_on, finished, real = threading.Event(), threading.Event(), getattr(cast.enroller, step)

    def held(*arguments, **options):
        result = real(*arguments, **options)
        may_go_on.wait(30)
        finished.set()
        return result

    monkeypatch.setattr(cast.enroller, step, held)
    started = []
    start = stage.station.enrolment.start
    monkeypatch.setattr(
        stage.station.enrolment, "start", lambda *a: started.append(start(*a)) or started[0]
    )
    stage.show(BOB)
    fill_in(screen, "Bob")
    screen.tap("#start")
    sees(screen, "#capture", "One moment")
    screen.tap("#capture button")
    eventually(lambda: started[0].cancelled)
    may_go_on.set()
    finished.wait(30)
    eventually(lambda: cast.gallery.find("Bob") is None)
    sees(screen, "#home", "Have we met?")
    assert cast.gallery.find("Bob") is None


@pytest.mark.parametrize("size", [(1920, 1080), (390, 844)], ids=str)
def test_the_second_half_of_a_double_tap_does_nothing(stage, open_page, size):
    page = open_page(stage.address, *size)

    def double_tap(selector):
        """The two taps are given their times, so a slow machine does not part them."""
        page.wait_for_selector(selector)
        box, devtools = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        began, before = page.evaluate("Date.now() / 1000"), view(page)
        for delay in (0, 0.2):
            for kind in ("mousePressed", "mouseReleased"):
                tap = {"type": kind, "button": "left", "clickCount": 1, "timestamp": began + delay}
                devtools.send("Input.dispatchMouseEvent", tap | at)
            page.wait_for_selector(f"body:not([data-view={before}])")

    stage.show(BOB)
    double_tap("#add")
    assert (view(page), page.is_checked("#consent"), page.input_value("#name")) == (
        "form",
        False,
        "",
    )
    page.fill("#name", "Bob")
    page.locator("#consent").press("Space")
    page.wait_for_timeout(800)  # past the time in which a tap there would count as a double one
    double_tap("#start")
    assert view(page) == "capture"
