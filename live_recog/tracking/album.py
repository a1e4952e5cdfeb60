"""A track's pictures, held in memory in case the user corrects its label."""

from cascades.face import Portrait
from live_recog.results import Observation

_MOST_SNAPSHOTS = 5


class Album:
    """The latest observation, and the best few from different seconds."""

    latest: Observation

    def __init__(self) -> None:
        self._best: dict[int, tuple[float, Portrait]] = {}

    def add(self, seen: Observation, time_s: float, keep: bool = True) -> None:
        self.latest, second = seen, int(time_s)
        if keep and (second not in self._best or seen.quality > self._best[second][0]):
            self._best[second] = seen.quality, seen.face.portrait
        if len(self._best) > _MOST_SNAPSHOTS:
            del self._best[min(self._best, key=lambda key: self._best[key][0])]

    @property
    def snapshots(self) -> tuple[Portrait, ...]:
        return tuple(portrait for _, portrait in self._best.values())
