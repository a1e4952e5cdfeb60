"""Who came, and who did not. It prints the list when the video ends, or at Ctrl-C.

Usage: python attendance.py [VIDEO]
"""

import sys
from contextlib import suppress

from live_recog import Event, open_gallery, visit_events

session = open_gallery()
arrivals: dict[int, Event] = {}
with suppress(KeyboardInterrupt):
    for event in visit_events(session.watch(sys.argv[1] if sys.argv[1:] else 0)):
        if event.kind == "arrival":
            arrivals[event.visit] = event
        elif event.kind == "withdrawal":  # a correction showed that it was someone else
            arrivals.pop(event.visit, None)

for person in session.people():
    times = [event.time for event in arrivals.values() if event.name == person.name]
    print(f"{person.name}: came at {min(times):%H:%M}" if times else f"{person.name}: absent")
