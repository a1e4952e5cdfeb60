"""Each command, HTTP call and Python call, on a front desk of the usual size and on ten times it.

The usual desk has 60 people with ten snapshots each, who have each come on 100 days. Photos and
videos have ten times the pixels at the large one. Commands are timed with their start-up.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

import cv2
import httpx

from benchmarks import clips
from benchmarks.scale import extra_people
from benchmarks.servers import free_port
from benchmarks.speed import COMMAND
from benchmarks.tally import data_folder
from live_recog import Session, compare, draw_labels
from live_recog.video.writer import VideoWriter

_PEOPLE, _DAYS, _TOKEN = 60, 100, "a-token-for-the-benchmark"
Calls = Iterator[tuple[str, Callable[[], object]]]


class Desk:
    def __init__(self, data: Path, folder: Path, times: int) -> None:
        self.folder, self.photo, self.video = folder, folder / "a.jpg", folder / "a.mp4"
        self.session: Session = clips.enroll_people(data, folder / "g.db", "A")
        people = _PEOPLE * times
        for number, portraits in enumerate(islice(extra_people(data, self.session), people)):
            self.session.gallery.add(f"Person {number}", portraits)
        with self.session.gallery.database.writing() as database:
            for day in range(_DAYS):
                at = time.time() - 86400 * day
                query = "INSERT INTO visits (person, arrived, departed) SELECT id, ?, ? FROM people"
                database.execute(query, (at - 60, at))
        self.session.refitter.fresh()
        self.sheet, self.since = folder / "roster.csv", date.today() - timedelta(_DAYS)
        self.sheet.write_text("name,id\n" + "".join(f"Guest {n},{n}\n" for n in range(people)))
        scale, clip = times**0.5, clips.pictures_of(data / "clips/A/yes.mkv")
        self.frames = [cv2.resize(frame, None, fx=scale, fy=scale) for frame in clip]
        cv2.imwrite(self.photo, self.frames[0])
        with closing(VideoWriter(self.video, 30.0)) as writer:
            for index, frame in enumerate(self.frames):
                writer.write(frame, index / 30)
        self._numbers = count()

    def someone(self) -> str:
        """A different person each time, for calls that use one up."""
        return f"Person {next(self._numbers)}"

    def snapshot(self) -> int:
        return self.session.gallery.person(self.someone()).snapshot_ids[0]


def commands(desk: Desk) -> Calls:
    def run(*words: object) -> None:
        command = [*COMMAND, *map(str, words), "--gallery", desk.session.gallery.path]
        subprocess.run(command, check=True, capture_output=True, cwd=desk.folder)

    play = partial(run, "run", "--headless", "--source", desk.video)
    yield "attendance", partial(run, "attendance")
    yield "attendance, 100 days", partial(run, "attendance", "--from", desk.since, "--csv", "a.csv")
    yield "enroll --roster", partial(run, "enroll", "--roster", desk.sheet)
    yield "people snapshots", partial(run, "people", "snapshots", "A")
    yield "people remove-snapshot", lambda: run("people", "remove-snapshot", desk.snapshot())
    yield "people merge", lambda: run("people", "merge", desk.someone(), desk.someone(), "--yes")
    yield "run, two sources of 2 s", partial(play, "--source", desk.video)
    yield "run --rotate, 2 s", partial(play, "--rotate", 180)
    yield "identify --features pixels", partial(run, "identify", desk.photo, "--features", "pixels")
    yield "report --person", partial(run, "report", "--person", "A", "--output", "a.html")


def python_calls(desk: Desk) -> Calls:
    session, frame = desk.session, desk.frames[0]
    faces = session.identify(frame)

    def track() -> None:
        tracker = session.tracker()
        for index, each in enumerate(desk.frames):
            tracker.update(each, index / 30)

    def switch() -> None:
        session.decide_on("pixels" if session.refitter.model.features == "texture" else "texture")
        session.refitter.fresh()

    yield "tracker().update, 2 s", track
    yield "draw_labels", partial(draw_labels, frame, faces)
    yield "compare", partial(compare, desk.photo, desk.frames[-1])
    yield "crops", session.crops
    yield "attendance", session.attendance
    yield "snapshots", partial(session.snapshots, "A")
    yield "move_snapshots", lambda: session.move_snapshots([desk.snapshot()], desk.someone())
    yield "decide_on", switch


def http_calls(desk: Desk) -> Calls:
    port = free_port()
    command = [*COMMAND, "kiosk", "--source", "browser", "--port", str(port), "--no-browser"]
    command += ["--record-visits", "--gallery", desk.session.gallery.path]
    command += ["--public-url", "https://desk.example"]  # so that tablets can be paired
    settings = os.environ | {"LIVE_RECOG_TOKEN": _TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as kiosk:
        kiosk.stdout.readline()
        address, token = f"http://127.0.0.1:{port}/", {"Authorization": f"Bearer {_TOKEN}"}
        api = httpx.Client(base_url=f"{address}api", headers=token, timeout=120)

        def call(method: str, path: str, **options: object) -> Callable[[], object]:
            return lambda: api.request(method, path, **options).raise_for_status()

        def merge() -> None:
            source = desk.session.gallery.person(desk.someone()).id
            call(
                "POST", f"people/{source}/merge", json={"into": desk.someone(), "confirmed": True}
            )()

        def correct() -> None:
            face = api.get("desk").json()["faces"][0]["id"]
            call("POST", "corrections", json={"face": face, "name": desk.someone()})()

        def claim(name: str) -> int:
            """Stands before the camera for a capture, and says that they are on the list."""
            ask, asked = (
                {"want": "capture", "name": name, "purpose": "claim", "consent": True},
                False,
            )
            for each in islice(cycle(jpegs + jpegs[::-1]), 1000):
                packet = api.post(frame, content=each).content
                state = json.loads(packet[4 : 4 + int.from_bytes(packet[:4])])
                if asked and state["enrolment"]["state"] == "claimed":
                    return api.get("desk").json()["claims"][0]["id"]
                if not asked and state["alive"]:
                    ask["visitor"], asked = state["visitor"], True
                    call("POST", "screen/ask?screen=a-screen", json=ask)()
                time.sleep(1 / 30)
            raise TimeoutError("the capture did not end")

        jpegs = [cv2.imencode(".jpg", cv2.resize(f, (640, 480)))[1].tobytes() for f in desk.frames]
        photo, frame = ("a.jpg", desk.photo.read_bytes()), "screen/frame?screen=a-screen"
        try:
            yield (
                "a frame, with its explanation",
                call("POST", f"{frame}&insight=1", content=jpegs[0]),
            )
            yield "GET desk", call("GET", "desk")
            yield "POST corrections", correct
            yield "GET attendance", call("GET", "attendance")
            yield "GET attendance.csv, 100 days", call("GET", f"attendance.csv?from={desk.since}")
            yield "POST check-in", call("POST", "people/1/check-in")
            yield "POST check-out", call("POST", "people/1/check-out")
            yield "GET snapshots", call("GET", "people/1/snapshots")
            yield "POST merge", merge
            sheet = {"sheet": ("roster.csv", desk.sheet.read_bytes())}
            yield "POST roster", call("POST", "roster", files=sheet)
            form = {"data": {"names": "Guest 1"}, "files": {"photos": photo}}
            yield "POST roster/photos", call("POST", "roster/photos", **form)
            yield "POST pairings", call("POST", "pairings", json={"camera": "Door"})
            claimed = f"claims/{claim('Gest 2')}"
            yield "GET a claim's picture", call("GET", claimed)
            yield "POST confirm, once", call("POST", f"{claimed}/confirm", json={"name": "Guest 2"})
        finally:
            kiosk.terminate()


def median_s(call: Callable[[], object], runs: int) -> float:
    """Of several runs, or of one that is slow."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 3:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main() -> None:
    data, seconds = data_folder(__doc__), defaultdict(list)
    cv2.setNumThreads(1)  # as the commands do
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            desk = Desk(data, Path(scratch), times)
            for calls in (commands, http_calls, python_calls):
                for title, call in calls(desk):
                    runs = 1 if title.endswith("once") else 3
                    seconds[f"{calls.__name__}: {title}"].append(median_s(call, runs))
    for title, (usual, large) in seconds.items():
        print(f"{title:52}{usual:8.3f} s{large:8.3f} s")


if __name__ == "__main__":
    main()
