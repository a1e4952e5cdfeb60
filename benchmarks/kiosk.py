"""The kiosk through a browser and over HTTP."""

import json
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks import clips
from benchmarks.chromium import chromium
from benchmarks.speed import COMMAND
from benchmarks.tally import data_folder

_SECONDS = 10
# The age of each frame once the browser has painted it: two animation frames after it is drawn.
AGES = """seconds => new Promise(done => {
  const video = document.querySelector("#video"), ages = [];
  new MutationObserver(() => {
    const captured = 1000 * video.dataset.capturedAt;
    requestAnimationFrame(() => requestAnimationFrame(() => ages.push(Date.now() - captured)));
  }).observe(video, { attributeFilter: ["data-captured-at"] });
  setTimeout(() => done(ages), 1000 * seconds);
})"""


def _view(address: str, number: int) -> None:
    query, until = {"screen": f"viewer {number:3}"}, time.monotonic() + _SECONDS
    with httpx.Client(base_url=address) as client:
        while time.monotonic() < until:
            packet = client.post("api/screen/frame", params=query).content
            query["after"] = json.loads(packet[4 : 4 + int.from_bytes(packet[:4])])["frame"]


def spread(milliseconds: list[float]) -> str:
    slow = statistics.quantiles(milliseconds, n=20)[-1]
    return f"median {statistics.median(milliseconds):.0f} ms, 95% within {slow:.0f} ms"


def main() -> None:
    data = data_folder(__doc__)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        video, gallery = Path(scratch, "joined.mp4"), Path(scratch, "five.db")
        clips.join(data, video)
        clips.enroll_people(data, gallery)
        options = ["--source", video, "--gallery", gallery, "--port", "0", "--no-browser"]
        kiosk = subprocess.Popen([*COMMAND, "kiosk", *options], stdout=subprocess.PIPE, text=True)
        stack.callback(kiosk.terminate)
        assert kiosk.stdout
        screen, _, bearer = (kiosk.stdout.readline().split()[-1] for _ in range(3))
        token = {"Authorization": f"Bearer {bearer}"}
        api = stack.enter_context(httpx.Client(base_url=f"{screen}api", headers=token))

        times = []
        for photo in sorted(data.glob("nuaa/*/*/*.jpg"))[::3]:
            answer = api.post("identify", files={"photo": photo.read_bytes()}).raise_for_status()
            times.append(1000 * answer.elapsed.total_seconds())
        print("identify over HTTP:", spread(times))

        page = stack.enter_context(chromium()).new_page(viewport={"width": 1920, "height": 1080})
        page.goto(screen)
        page.wait_for_selector(".face")
        for others in (0, 4):
            viewers = [threading.Thread(target=_view, args=(screen, n)) for n in range(others)]
            for viewer in viewers:
                viewer.start()
            ages = page.evaluate(AGES, _SECONDS)
            loop_rate = api.get("health").json()["fps"]
            print(
                f"{1 + others} watching: loop {loop_rate} fps, page {len(ages) / _SECONDS} fps;",
                spread(ages),
            )
            for viewer in viewers:
                viewer.join()


if __name__ == "__main__":
    main()
