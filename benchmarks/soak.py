"""Four RTSP cameras for half an hour, while the server and the broker are each restarted.

Each camera shows one visit every 14 seconds. The program starts before either server does.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks import clips
from benchmarks.servers import Mosquitto, RtspServer, as_a_camera_would
from benchmarks.speed import COMMAND

_ROUND_S, _DOWN_S = 14, 30
# The head is painted out for the rest of the round, and the room is left with some noise.
_ONE_VISIT = (
    f"tpad=stop_mode=clone:stop_duration={_ROUND_S},trim=duration={_ROUND_S},"
    "drawbox=160:0:320:300:gray:fill:enable='gt(t,2)',noise=alls=5:allf=t"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, own = Path(scratch), clips.clips_by_person(options.data)
        clips.enroll_people(options.data, folder / "g.db", "ABC")
        videos = [
            as_a_camera_would(own[who][-1], folder / f"{who}.mp4", _ONE_VISIT) for who in "ABCD"
        ]
        broker, server = Mosquitto(folder), RtspServer(folder)
        stack.callback(broker.stop)
        stack.callback(server.stop)
        broker.start()
        client, heard = broker.subscribe("house/#")
        stack.callback(client.loop_stop)
        broker.stop()
        command = [*COMMAND, "run", "--headless", "--record-visits", "--gallery", folder / "g.db"]
        command += [f"--source={server.url(number)}" for number in range(4)]
        command += ["--mqtt", f"mqtt://127.0.0.1:{broker.port}/house"]
        printed = stack.enter_context((folder / "events").open("w+"))
        running = subprocess.Popen(command, stdout=printed)
        stack.callback(running.kill)
        time.sleep(5)
        server.start(videos)
        broker.start()
        process, memory, began = psutil.Process(running.pid), [], time.monotonic()
        for step in range(1, 7):
            time.sleep(max(began + step * 10 * options.minutes - time.monotonic(), 0))
            memory.append(round(process.memory_info().rss / 1e6))
            print(
                f"{memory[-1]} MB, {process.num_threads()} threads, {process.num_fds()} files",
                flush=True,
            )
            if restarted := {2: server, 4: broker}.get(step):
                restarted.stop()
                time.sleep(_DOWN_S)
                restarted.start(*[videos] * (restarted is server))
        cores = sum(process.cpu_times()[:2]) / (time.monotonic() - began)
        status = dict(list(heard.queue))["house/status"]
        running.terminate()
        running.wait(30)
        time.sleep(3)
        printed.seek(0)
        raised = len(printed.readlines())
    events = {payload for topic, payload in heard.queue if topic == "house/events"}
    arrivals = Counter(
        (e["camera"], e["name"]) for e in map(json.loads, events) if e["kind"] == "arrival"
    )
    print(
        f"{raised} events raised, {len(events)} received. Status {status}. {cores:.0%} of a core."
    )
    print(
        f"About {(60 * options.minutes - _DOWN_S) / _ROUND_S:.0f} visits a camera:",
        sorted(arrivals.items(), key=str),
    )


if __name__ == "__main__":
    main()
