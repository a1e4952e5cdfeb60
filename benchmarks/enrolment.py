"""What the enrolment policy lets in and keeps out, on random batches of real photos."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import protocol
from benchmarks.tally import data_folder, percentages
from enroll.intake import Take, read_takes
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.model import Model, shipped_model
from live_recog.recognition.selection import select

_CROWD = 15


def takes_by_person(folder: Path, analyser: FaceAnalyser) -> list[list[Take]]:
    photos = defaultdict(list)
    for row in protocol.read_protocol(folder):
        photos[row["person"]].append(folder / row["path"])
    cropped = folder.name in protocol.CROPPED
    return [read_takes(own, analyser, cropped)[0] for own in photos.values()]


def rates(people: list[list[Take]], model: Model, batches: int = 200) -> dict[str, float]:
    """Percentages. Each batch is drawn from all of one person's days and lights."""
    rng, nobody = np.random.default_rng(0), np.empty((0, model.background.code_size), np.float32)
    able = [own for own in people if len(own) >= 8]
    hits = defaultdict(list)

    def some(takes: list[Take], count: int) -> list[Take]:
        return [takes[n] for n in rng.permutation(len(takes))[:count]]

    for _ in range(batches):
        own, other = (some(able[n], 8) for n in rng.permutation(len(able))[:2])
        for count in (2, 3, 8):
            found = select(own[:count], nobody, model)
            kept = len(found.chosen) * (not found.is_crowd)
            hits[f"own photos kept, of {count}"].append(kept / count)
        hits["stray among 8 skipped"].append(
            other[0] not in select([other[0], *own[:7]], nobody, model).chosen
        )
        strays = set(other[:2]) & select([*other[:2], *own[:4]], nobody, model).chosen.keys()
        hits["two strays among 6 both skipped"].append(not strays)
        enrolled = np.vstack(
            [each.codes for each in select(own[:5], nobody, model).chosen.values()]
        )
        hits["namesake asked about"].append(select(other[:3], enrolled, model).unlike_enrolled)
        hits["own asked about"].append(select(own[5:], enrolled, model).unlike_enrolled)
        crowd = [t for n in rng.permutation(len(people))[:_CROWD] for t in some(people[n], 1)]
        hits["crowd refused"].append(select(crowd, nobody, model).is_crowd)
    return percentages(hits)


def main() -> None:
    data, analyser = data_folder(__doc__), FaceAnalyser(shipped_model())
    for name in protocol.SETS:
        print(name, rates(takes_by_person(data / name, analyser), analyser.model), flush=True)


if __name__ == "__main__":
    main()
