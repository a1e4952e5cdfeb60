import threading
from urllib.parse import urlsplit

import pytest

from live_recog.kiosk.access import Access
from live_recog.kiosk.guard import Site
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.serving import listen, web_server
from tests.support import SCREEN_KEY, TOKEN, photo_of, room, sees, standing, write_video

MARKUP = "<img src=x onerror=alert(1)>李雷"


def fits(page):
    """Nothing that can be tapped lies off the screen."""
    boxes = [button.bounding_box() for button in page.locator("button:visible").all()]
    size = page.viewport_size
    return all(
        b["y"] + b["height"] <= size["height"] and b["x"] + b["width"] <= size["width"]
        for b in boxes
    )


@pytest.mark.parametrize(("name", "size"), [("Eve", (800, 1280)), (MARKUP, (1920, 1080))])
def test_unknown_enrolled_greeted_renamed_forgotten(cast, data, start_kiosk, open_page, name, size):
    kiosk = start_kiosk("--source", data / "clips/D/night.mkv", "--record-visits")
    visitor = open_page(kiosk.screen, *size)
    sees(visitor, ".face", "unknown")
    visitor.tap("#add")
    if name == "Eve":
        for key in "EVE":
            visitor.locator("#keyboard").locator(f"[value={key.lower()}]:visible").tap()
    else:
        visitor.fill("#name", name)
    assert visitor.is_disabled("#start")
    assert fits(visitor)
    visitor.tap("#consent")
    visitor.tap("#start")
    sees(visitor, "#home", f"Welcome, {name}!")
    sees(visitor, ".face", name)
    visitor.reload()
    sees(visitor, "#home", f"Hello, {name}!")
    visitor.tap("#explain")
    visitor.wait_for_selector("#rank")
    assert fits(visitor)
    visitor.tap("[value=decision]")
    sees(visitor, "#map", name)
    assert fits(visitor)
    visitor.tap("#insight [data-home]")

    operator = open_page(kiosk.operator)
    sees(operator, "#attendance .present", name)
    operator.click("[value=people]")
    assert "token" not in operator.url
    operator.fill("#filter", name)
    operator.fill("#people input", name + " II")
    operator.get_by_role("button", name="Rename").click()
    sees(visitor, ".face", name + " II")
    assert len(kiosk.api.get("visits").json()) == 1
    operator.get_by_role("button", name="Forget").click()
    sees(visitor, ".face", "unknown")
    assert [person.name for person in cast.people()] == ["Ada", "Ben", "Cleo", "Dev"]
    assert kiosk.api.get("visits").json() == []


def test_the_operator_uploads_corrects_and_sets_strictness(empty, start_kiosk, open_page):
    page = open_page(start_kiosk().operator)
    page.click("[value=add]")
    page.fill("#upload [name=name]", "Ada")
    page.set_input_files("#upload [type=file]", [photo_of("Ada", 1), photo_of("Ada", 3)])
    page.dblclick("#upload .primary")
    sees(page, "#toast", "Added 2 of 2 photos to Ada.")
    page.click("[value=people]")
    page.get_by_label("Remove this snapshot").first.click()
    page.wait_for_selector("#this-is:enabled")
    page.fill("#correct-name", "Eve")
    page.click("#this-is")
    sees(page, ".face", "Eve")
    page.click("#not-them")
    sees(page, ".face", "unknown")
    page.click("[value=setup]")
    page.select_option("#strictness", "0.1")
    sees(page, "#toast", "Strictness saved.")
    assert len(empty.gallery.person("Ada").snapshot_ids) == 1
    assert empty.refitter.fresh().strictness == 0.1


def test_the_operator_repairs_a_gallery(cast, start_kiosk, open_page):
    cast.enroll("Benjamin", [photo_of("Ben", number) for number in (2, 4)])
    cast.enroll("Ada", photo_of("other"), confirmed=True)
    page = open_page(start_kiosk().operator)
    page.click("[value=people]")
    page.locator(".doubtful").get_by_label("Remove this snapshot").click()
    page.wait_for_selector(".doubtful", state="detached")
    page.fill("#filter", "Benj")
    page.locator("#people").get_by_role("button", name="Merge").click()
    page.fill("#merge-into", "ben")
    page.click("#merge .primary")
    sees(page, "#toast", "Merged Benjamin into Ben.")
    for name, said in (("Dna", ""), ("Dan", " Merged Dna into Dan.")):
        page.fill("#correct-name", name)
        page.click("#this-is")
        sees(page, "#toast", f"This face is now {name}.{said}")
        sees(page, ".face.chosen", name)
    counts = {person.name: len(person.snapshot_ids) for person in cast.people()}
    assert counts.keys() == {"Ada", "Ben", "Cleo", "Dan", "Dev"}
    assert (counts["Ada"], counts["Ben"]) == (5, 7)


def test_a_still_face_is_asked_to_turn_and_a_poster_then_gives_up_the_screen(
    cast, start_kiosk, open_page
):
    kiosk = start_kiosk("--source", write_video("poster.mp4", standing("Ben", 1) * 30))
    page = open_page(kiosk.screen)
    sees(page, "#home", "Turn your head a little")
    assert page.is_hidden("#add")
    sees(page, "#home", "Step up and say hello")
    assert page.text_content(".face") == "a picture?"


def test_the_page_outlives_the_server(cast, start_kiosk, open_page):
    kiosk = start_kiosk(frames=standing("Ben", 44))
    page = open_page(kiosk.screen)
    sees(page, ".face", "Ben")
    kiosk.stop()
    page.wait_for_selector("#notice")
    assert page.locator(".face").count() == 0
    start_kiosk("--port", str(urlsplit(kiosk.screen).port), frames=standing("Ada", 44))
    sees(page, "#home", "Hello, Ada!")
    assert page.is_hidden("#notice")


def test_the_page_outlives_the_camera(cast, open_page):
    hub, stop, notice = Hub(cast), threading.Event(), ["The camera is disconnected."]
    pipeline = hub.add_camera("camera")

    def play():
        while not stop.wait(0.05):
            pipeline.update_blind(fault) if (fault := notice[0]) else pipeline.update(room())

    threading.Thread(target=play, daemon=True).start()
    with (
        listen("127.0.0.1", 0) as listener,
        web_server(hub, Access(TOKEN, SCREEN_KEY), Site("127.0.0.1"), listener) as address,
    ):
        page = open_page(address)
        sees(page, "#notice", notice[0])
        notice[0] = None
        page.wait_for_selector("#notice", state="hidden")
        assert page.inner_text("#headline") == "Step up and say hello"
        page.close()
    stop.set()
