"""The sections on where people lie: signatures, look-alikes, components and the similarity map."""

import math

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.basis import fit_basis, unit
from live_recog.eigenfaces.calibration import confidence
from live_recog.eigenfaces.springs import relax_springs, snap_to_grid
from live_recog.report.figures import (
    BLUE,
    GREEN,
    Exhibit,
    Section,
    Tile,
    chart,
    colour_of,
    png,
    short,
)
from live_recog.report.material import Material
from live_recog.report.probes import Probe

_MOST_SIGNATURES, _BARS = 40, 20
_MOST_PLOTTED = 10
_MAP_PEOPLE, _MAP_FACES, _MAP_RANK = 20, 200, 20


def signatures(material: Material) -> Section:
    faces, basis = material.faces, material.basis
    means = studies.person_means(material.rows, faces.people)[:_MOST_SIGNATURES]
    heights = (basis.project(means) / basis.spread)[:, :_BARS]
    bars = Exhibit(
        f"How much of each of the first {heights.shape[1]} eigenfaces is in each person's mean "
        "face, in standard deviations. People who look different have different patterns."
    )
    columns, reach = min(len(means), 5), max(float(np.abs(heights).max()), 1e-6)
    rows = math.ceil(len(means) / columns)
    with chart(bars, 0.95 * rows + 0.4) as plot:  # one axes for all: forty would take seconds
        for person, name in enumerate(short(faces.names[: len(means)])):
            x, y = person % columns * (_BARS + 4), -(person // columns) * 2.6
            across = x + np.arange(heights.shape[1])
            plot.vlines(across, y, y + heights[person] / reach, colour_of(person), linewidth=4.5)
            plot.hlines(y, x - 0.5, across[-1] + 0.5, "black", linewidth=0.4)
            plot.text(x, y + 1.05, name)
        plot.set(xlim=(-1, 5 * (_BARS + 4)), ylim=(-2.6 * rows + 1.5, 1.5))
        plot.set_axis_off()
    matrix = Exhibit(
        "The correlation between every two snapshots, once the mean face is off. Red blocks on the "
        "diagonal are people; red far from it is two people who look alike or share a light."
    )
    with chart(matrix, 7 if len(material.rows) > 12 else 3.5) as plot:
        values = studies.correlations(material.rows - basis.mean)
        plot.figure.colorbar(plot.imshow(values, cmap="RdBu_r", vmin=-1, vmax=1), shrink=0.7)
        step = math.ceil(len(faces.names) / 40)
        middles = studies.person_means(np.arange(len(values)), faces.people)
        plot.set_yticks(middles[::step], short(faces.names[::step]), fontsize=8)
        plot.set_xticks([])
    return Section("Signatures", [bars, matrix])


def look_alikes(material: Material) -> Section:
    """With no probes, three snapshots are taken out of the gallery and used instead."""
    faces, crops, probes, note = material.faces, material.crops, material.probes, ""
    if not probes:
        spare = np.flatnonzero(np.bincount(faces.people) > 1)[:3]
        taken = np.searchsorted(faces.people, spare, side="right") - 1
        probes = [
            Probe(
                f"a held-out snapshot of {faces.names[faces.people[row]]}",
                crops[row],
                faces.codes[row],
            )
            for row in taken
        ] or material.unseen[:1]
        rest = np.delete(np.arange(len(crops)), taken)
        faces, crops, note = faces.subset(rest), crops[rest], " Use --probe to try your own photos."
    recogniser, signature = faces.recogniser(), faces.model.background.signature
    exhibits: list[Exhibit] = []
    for probe in probes:
        code = probe.code.astype(np.float32)
        match = recogniser.decide(code[None])[0]
        assert match.closest
        own = np.flatnonzero(faces.people == faces.names.index(match.closest))
        likeness = signature(faces.codes[own].astype(np.float32)) @ signature(code)
        sure = min(confidence(match.score), 0.99)
        verdict = f"would be named ({sure:.0%} sure)" if match.name else "would be called unknown"
        reading = (
            f"This is {probe.title}. It looks most like {match.closest}, and "
            f"{verdict if probe.is_face else 'is not a face'}. Captions give its likeness to each "
            f"snapshot: unrelated faces are near 0, and a copy is 1.{note * (not exhibits)}"
        )
        tiles = [Tile(png(crops[own[i]]), f"{likeness[i]:.2f}") for i in np.argsort(-likeness)[:19]]
        exhibits.append(Exhibit(reading, [Tile(png(probe.crop), "probe"), *tiles]))
    return Section("Whom does it look like?", exhibits)


def on_components(material: Material, chosen: tuple[int, int]) -> Section:
    faces, available = material.faces, len(material.basis.spread)
    if not all(1 <= number <= available for number in chosen):
        raise LiveRecogError(
            f"There are {available} components. Give --components two from 1 to {available}."
        )
    coefficients = material.basis.project(material.rows, max(*chosen, 2))
    names = short(faces.names[:_MOST_PLOTTED])
    exhibit = Exhibit(
        f"Each dot is a snapshot, for {len(names)} of {len(faces.names)} people. The first "
        "components often only follow the light, and later ones part the people. Choose two with "
        "--components."
    )
    with chart(exhibit, 4.4, 1, 2) as axes:
        for plot, (across, up) in zip(axes, ((1, 2), chosen), strict=True):
            dots = [
                plot.scatter(
                    *coefficients[faces.people == n][:, [across - 1, up - 1]].T,
                    22,
                    color=colour_of(n),
                )
                for n in range(len(names))
            ]
            plot.set(xlabel=f"component {across}", ylabel=f"component {up}")
        axes[1].legend(
            dots, [f" {name}" for name in names], loc="center left", bbox_to_anchor=(1, 0.5)
        )
    return Section("People on two components", [exhibit])


def similarity_map(material: Material) -> Section:
    faces = material.faces
    chosen = faces.limited(_MAP_PEOPLE, _MAP_FACES // min(len(faces.names), _MAP_PEOPLE))
    if len(chosen) < 3:
        return Section("The similarity map", [Exhibit("A map needs at least three snapshots.")])
    texture = faces.model.background.signature(faces.codes[chosen].astype(np.float32))
    raw = studies.as_rows(material.crops[chosen])
    spaces = {
        "pixels": (
            fit_basis(raw, _MAP_RANK).project(raw),
            "Every two faces are joined by a spring as long as their distance in face space, and "
            "the springs are let go. Frame colours are people. On plain pixels, faces gather by "
            "light.",
        ),
        "texture": (
            unit(fit_basis(texture, _MAP_RANK).project(texture)),
            "The same on texture, which the recogniser uses. Here faces gather by person.",
        ),
    }
    settling = Exhibit(
        "The springs' energy as they relax. A flat tail means that the map has settled."
    )
    exhibits = []
    with chart(settling, 2.6) as plot:
        for (name, (points, reading)), colour in zip(spaces.items(), (BLUE, GREEN), strict=True):
            places, energies = relax_springs(points)
            picture = _thumbnails(places, material.crops[chosen], faces.people[chosen])
            exhibits.append(Exhibit(reading, chart=png(picture)))
            plot.plot(100 * energies, color=colour, label=name)
        plot.set(xlabel="step", ylabel="energy, % of start", ylim=(0, 25))
        plot.legend()
    return Section("The similarity map", [*exhibits, settling])


def _thumbnails(places: Array, crops: Array, people: Array) -> Array:
    """Each is moved to the nearest free cell, so that none hides another."""
    side, cell = math.ceil(math.sqrt(2.2 * len(places))), crops.shape[1] + 10
    margin = max(12 - side, 0) // 2  # keeps a small map's faces from filling the page
    picture = np.full((side * cell, (side + 2 * margin) * cell, 3), 255, np.uint8)
    for (x, y), crop, person in zip(snap_to_grid(places, side), crops, people, strict=True):
        colour = [255 * part for part in reversed(colour_of(person))]
        framed = cv2.copyMakeBorder(
            cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR), 4, 4, 4, 4, cv2.BORDER_CONSTANT, value=colour
        )
        picture[y * cell :, (x + margin) * cell :][: cell - 2, : cell - 2] = framed
    return picture
