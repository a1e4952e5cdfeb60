"""Visitors who say that they are on the list, until the operator answers. Held in memory only."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import count

from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.names import loosely
from enroll.people import NotEnrolled, Person
from live_recog.kiosk.limits import MAX_CLAIMS
from live_recog.kiosk.visitors import Visitor
from live_recog.recognition.recogniser import Recogniser

_KEPT_S = 12 * 3600
_MOST_CANDIDATES = 4
_NEAR_SPELLING = 0.75


@dataclass(eq=False)
class Claim:
    id: int
    visitor: Visitor
    name: str
    """As they typed it."""
    portraits: Sequence[Portrait]
    camera: str
    at: float = field(default_factory=time.time)
    _found: tuple[Recogniser, list[Person]] | None = None

    def candidates(self, recogniser: Recogniser) -> list[Person]:
        """Those with that name or else one like it, and anyone whose face it may well be."""
        if self._found is None or self._found[0] is not recogniser:
            self._found = recogniser, self._search(recogniser)
        return self._found[1]

    def _search(self, recogniser: Recogniser) -> list[Person]:
        typed, people = loosely(self.name), dict[str, list[Person]]()
        for person in recogniser.people.values():
            people.setdefault(loosely(person.plain_name), []).append(person)
        keys = [typed] if typed in people else get_close_matches(typed, people, 3, _NEAR_SPELLING)
        keys = keys or [key for key in people if set(typed.split()) <= set(key.split())]
        found = [person for key in keys for person in people[key]][:_MOST_CANDIDATES]
        code = recogniser.model.background.encode(self.portraits).mean(axis=0)
        decision = recogniser.decide(code[None])[0]
        likely = recogniser.people.get(decision.closest or "") if decision.score > 0 else None
        return [*found, likely] if likely and likely not in found else found


class Claims:
    """Safe to share between threads."""

    def __init__(self) -> None:
        # From the clock, so that a page left open over a restart cannot answer another's claim.
        self._lock, self._ids = threading.RLock(), count(time.time_ns() // 10**6)
        self._claims: list[Claim] = []

    def add(self, visitor: Visitor, name: str, portraits: Sequence[Portrait], camera: str) -> None:
        with self._lock:
            self.withdraw(visitor)
            if len(self.waiting()) >= MAX_CLAIMS:
                raise LiveRecogError("Too many people are waiting. Ask whoever runs this stand.")
            self._claims.append(Claim(next(self._ids), visitor, name, portraits, camera))

    def withdraw(self, visitor: Visitor) -> None:
        with self._lock:
            self._claims = [claim for claim in self._claims if claim.visitor is not visitor]

    def waiting(self) -> list[Claim]:
        """Oldest first."""
        with self._lock:
            self._claims = [claim for claim in self._claims if time.time() - claim.at < _KEPT_S]
            return list(self._claims)

    def get(self, claim_id: int) -> Claim:
        for claim in self.waiting():
            if claim.id == claim_id:
                return claim
        raise NotEnrolled("That visitor has been answered already, or has cancelled.")

    @contextmanager
    def answering(self, claim_id: int) -> Iterator[Claim]:
        """Only one caller gets it. If the block fails, it waits on."""
        with self._lock:
            claim = self.get(claim_id)
            self._claims.remove(claim)
        try:
            yield claim
        except BaseException:
            with self._lock:
                self._claims = sorted([*self._claims, claim], key=lambda each: each.id)
            raise
