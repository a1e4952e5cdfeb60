"""A day at a front desk, in Chromium: import a roster, check people in at two tablets, and export.

Ten of the people on the roster come, and someone holds up a print of an eleventh. Each has one ID
photo, from another day or clip, but for one who has none. Whoever is not greeted says that they are
on the list.
"""

import argparse
import csv
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.chromium import launch, write_camera
from benchmarks.clips import clips_by_person
from benchmarks.kiosk import AGES, spread
from benchmarks.speed import COMMAND
from enroll.video import video_frames

_NAMES = ("Zoë", "José", "Ann", "Ben", "Chen", "Dee", "Eli", "Fay", "Gus", "Ida")
_TAKES = ("0001_00_00_02_1", "0004_01_06_03_0", "0006_00_06_03_1", "0007_01_05_03_0")
_PRINT = "0003_01_01_03_0"
_PATIENCE_MS = 6000


def frames_of(path: Path) -> tuple[list, int]:
    with video_frames(str(path), path.name) as (frames, fps):
        return [cv2.resize(frame, (640, 480)) for frame in frames], round(fps)


def prepare(data: Path, folder: Path, size: int) -> dict[str, Path]:
    """Writes the roster and its photos. Gives each visitor's video."""
    clips, photos = clips_by_person(data), folder / "photos"
    photos.mkdir()
    for number, own in enumerate(clips.values()):
        cv2.imwrite(str(photos / f"{number}.jpg"), frames_of(own[0])[0][15])
    firsts = [min(data.glob(f"nuaa/{take[:4]}/day1/*")) for take in (*_TAKES, _PRINT)]
    lfw = (data / "lfw/train.txt").read_text().split()
    others = {Path(path).parent: data / "lfw" / path for path in lfw}.values()
    sources = [*firsts[:-1], None, firsts[-1], *others]
    for number, source in zip(range(len(clips), size), sources, strict=False):
        if source:
            shutil.copy(source, photos / f"{number}.jpg")
    names = [f"{_NAMES[n % 10]} Guest{n // 10 + 1}" for n in range(size)]
    rows = [
        f"{n:04};{name};{('Staff', 'Guests', 'Press')[n % 3]};{f'{n}.JPG' * (n != 9)}"
        for n, name in enumerate(names)
    ]
    text = "\n".join(["Open day", "", "ID;Name;Group;Photo", *rows])
    (folder / "roster.csv").write_text(text, encoding="utf-8-sig")
    videos = [own[-1] for own in clips.values()]
    videos += [data / f"prints/live/{take}.mp4" for take in (*_TAKES, "0012_01_07_03_0")]
    return dict(zip(names, videos, strict=False))


class Day:
    def __init__(self, playwright: Playwright, folder: Path, pictures: Path | None) -> None:
        self.playwright, self.folder, self.pictures = playwright, folder, pictures

    def look(self, page: Page, name: str) -> None:
        if self.pictures:
            page.screenshot(path=self.pictures / f"{name}.png")

    def import_roster(self, desk: Page) -> None:
        desk.click("[value=add]")
        desk.set_input_files("#roster [name=sheet]", self.folder / "roster.csv")
        desk.set_input_files("#roster [name=photos]", sorted(self.folder.glob("photos/*")))
        began = time.perf_counter()
        desk.click("#roster .primary")
        desk.get_by_text("Finished").wait_for(timeout=900_000)
        print(f"import: {time.perf_counter() - began:.1f} s.", desk.text_content("#roster-note"))
        self.look(desk, "import")
        for tab in ("people", "attendance"):
            began = time.perf_counter()
            desk.click(f"[value={tab}]")
            desk.wait_for_selector(f"#{tab} li")
            print(f"opening {tab}: {time.perf_counter() - began:.2f} s")
            self.look(desk, tab)

    def open_tablet(self, stack: ExitStack, address: str, video: Path, number: int) -> Page:
        frames, fps = frames_of(video)
        camera = write_camera(self.folder / f"{number}.y4m", frames + frames[::-1], fps)
        browser = stack.enter_context(closing(launch(self.playwright, camera)))
        width, height = ((1024, 768), (390, 844))[number]
        page = browser.new_page(viewport={"width": width, "height": height}, permissions=["camera"])
        page.goto(f"{address}?camera={('Front', 'Side')[number]} door")
        return page

    def check_in(self, name: str, tablet: Page, desk: Page) -> str:
        tablet.wait_for_selector(".face")
        until = time.monotonic() + _PATIENCE_MS / 1000
        while time.monotonic() < until:
            if name in tablet.text_content("#headline"):
                self.look(tablet, f"hello-{tablet.viewport_size['width']}")
                return "greeted"
            tablet.wait_for_timeout(100)
        size = tablet.viewport_size["width"]
        self.look(tablet, f"unknown-{size}")
        tablet.click("#claim")
        tablet.fill("#name", name.replace("ë", "e").replace("é", "e"))
        tablet.click("#consent")
        self.look(tablet, f"form-{size}")
        tablet.click("#start")
        card = desk.locator("#claims figure", has=desk.locator(".primary"), has_text=name)
        card.wait_for()
        self.look(desk, "claim")
        card.get_by_role("button").click()
        tablet.locator("#headline").get_by_text(name).wait_for()
        return "confirmed at the desk, then greeted"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--pictures", type=Path, help="a folder for screenshots")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        visitors = list(prepare(options.data, Path(scratch), options.people).items())
        command = ["kiosk", "--source", "browser", "--record-visits", "--port", "0", "--no-browser"]
        environment = os.environ | {"LIVE_RECOG_GALLERY": f"{scratch}/desk.db"}
        kiosk = subprocess.Popen(
            [*COMMAND, *command], stdout=subprocess.PIPE, text=True, env=environment
        )
        stack.callback(kiosk.wait)
        stack.callback(kiosk.terminate)
        address, operator = (kiosk.stdout.readline().split()[-1] for _ in range(2))
        day = Day(stack.enter_context(sync_playwright()), Path(scratch), options.pictures)
        desk = launch(day.playwright).new_page(viewport={"width": 1280, "height": 900})
        desk.goto(operator)
        day.import_roster(desk)
        for pair in zip(visitors[::2], visitors[1::2], strict=True):
            with ExitStack() as tablets:
                pages = [
                    day.open_tablet(tablets, address, video, n) for n, (_, video) in enumerate(pair)
                ]
                for (name, _), page in zip(pair, pages, strict=True):
                    desk.mouse.wheel(0, 0)  # or it locks itself
                    print(f"{name}: {day.check_in(name, page, desk)}", flush=True)
                if pair[0] is visitors[0]:
                    print("camera to label, three browsers:", spread(pages[0].evaluate(AGES, 5)))
        with ExitStack() as tablets:
            page = day.open_tablet(tablets, address, options.data / f"prints/print/{_PRINT}.mp4", 0)
            page.wait_for_timeout(10_000)
            day.look(page, "print")
        day.look(desk, "evening")
        with desk.expect_download() as download:
            desk.click("#export")
        rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
        came, truth = {row["name"] for row in rows if row["present"] == "yes"}, set(dict(visitors))
        print(f"exported: {len(came)} came. Missed: {truth - came}. Wrongly there: {came - truth}")
        desk.set_viewport_size({"width": 390, "height": 1500})
        day.look(desk, "evening-390")
        desk.close()
        with ExitStack() as tablets:
            page = day.open_tablet(tablets, address, visitors[0][1], 0)
            page.wait_for_selector(".face")
            print("camera to label, one browser:", spread(page.evaluate(AGES, 10)))


if __name__ == "__main__":
    main()
