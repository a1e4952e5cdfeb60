"""The section that matches single pictures with the gallery, never with their own sitting."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from cascades.arrays import Array
from live_recog.recognition.recogniser import Recogniser
from live_recog.report.figures import Exhibit, Section, Tile, png
from live_recog.report.material import Material
from live_recog.report.probes import Probe
from live_recog.report.strangers import Strangers
from live_recog.report.wording import counted, isolated, joined, part_of

_EXAMPLES = 3
_MOST_TILES = 19


def look_alikes(material: Material, strangers: Strangers, probes: Sequence[Probe]) -> Section:
    """With no probes, a few of the gallery's own snapshots are used instead."""
    faces, exhibits = material.faces, []
    if not probes:
        probes = _own_snapshots(material)
        examples = f"Tried as examples: {part_of(len(probes), len(faces.people), 'snapshot')}."
        needs = "Matching a person with themselves needs snapshots of them from two sittings."
        exhibits = [Exhibit(f"{examples if probes else needs} Use --probe to try your own photos.")]
    if not probes and strangers.faces:
        known, stranger = np.flatnonzero(strangers.known), strangers.faces[0]
        rest = faces.subset(known)
        note = f"It is tried on a gallery of {counted(len(rest.names), 'other person')}."
        exhibits.append(_match(material, stranger, known, rest.recogniser(), note))
    whole = cache(faces.recogniser)
    for probe in probes:
        copies = material.same_sitting(probe.code)
        known = np.flatnonzero(~copies)
        if not probe.faces:
            reading = f"This is {probe.title}. No face was found in it, so it looks like nobody."
            exhibits.append(Exhibit(reading, [Tile(png(probe.crop), "probe")]))
        elif not copies.any():
            exhibits.append(_match(material, probe, known, whole(), ""))
        elif np.isin(faces.people[copies], faces.people[known]).any():
            note = f"Left out, as from its own sitting: {counted(copies.sum(), 'snapshot')}."
            exhibits.append(_match(material, probe, known, faces.subset(known).recogniser(), note))
        else:
            exhibits.append(_untested(material, probe, np.flatnonzero(copies)))
    return Section("Whom does it look like?", exhibits)


def _own_snapshots(material: Material) -> list[Probe]:
    """The last snapshot of each of the first plotted people who have two sittings."""
    faces, probes = material.faces, []
    for person in material.chosen:
        rows = np.flatnonzero(faces.people == person)
        if len(set(material.sittings[rows])) > 1:
            title = f"a snapshot of {isolated(faces.names[person])}"
            probes.append(Probe(title, material.crops[rows[-1]], faces.codes[rows[-1]]))
    return probes[:_EXAMPLES]


def _match(
    material: Material, probe: Probe, known: Array, recogniser: Recogniser, note: str
) -> Exhibit:
    """`recogniser` is fitted on the `known` rows."""
    match = recogniser.decide(probe.code[None])[0]
    assert match.closest
    closest = isolated(match.closest)
    # With nobody else to choose from, being the closest says nothing.
    verb = "looks most like" if len(recogniser.names) > 1 else "can only be compared with"
    verdict = "would be named" if match.name else "would be called unknown"
    own = known[material.faces.people[known] == material.faces.names.index(match.closest)]
    shown = _snapshots(material, probe, own)
    reading = joined(
        f"This is {probe.title}. It {verb} {closest}, and {verdict}: its score is "
        f"{match.score:z.2f}, and the threshold {recogniser.threshold:z.2f}.",
        note,
        shown.reading,
    )
    return replace(shown, reading=reading)


def _untested(material: Material, probe: Probe, copies: Array) -> Exhibit:
    names = " and ".join(map(isolated, material.faces.subset(copies).names))
    shown = _snapshots(material, probe, copies)
    reading = (
        f"This is {probe.title}. It is so like the snapshots of {names} that they count as its own "
        f"sitting. A fair test needs a photo from another day. {shown.reading}"
    )
    return replace(shown, reading=reading)


def _snapshots(material: Material, probe: Probe, rows: Array) -> Exhibit:
    likeness = material.signatures[rows] @ material.faces.model.background.signature(probe.code)
    tiles = [
        Tile(png(material.crops[rows[n]]), f"{likeness[n]:z.2f}")
        for n in np.argsort(-likeness)[:_MOST_TILES]
    ]
    return Exhibit(
        joined(
            "Captions give its likeness to each snapshot, where a copy is 1.",
            f"Shown: the closest {len(tiles)} of {len(rows)}." if len(tiles) < len(rows) else "",
        ),
        [Tile(png(probe.crop), "probe"), *tiles],
    )
