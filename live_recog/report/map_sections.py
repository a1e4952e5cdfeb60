"""The sections that lay faces out in a plane: on two components, and by springs."""

import math

import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from live_recog.eigenfaces import studies
from live_recog.eigenfaces.springs import relax_springs, snap_to_grid
from live_recog.report import charts
from live_recog.report.figures import BLUE, GREEN, Exhibit, Key, Pin, Section, coloured, png
from live_recog.report.material import Material, Plotted
from live_recog.report.wording import counted, joined, percent

_LATER_COMPONENT = 6
_PLOT_PEOPLE, _PLOT_FACES = 10, 400
_MAP_PEOPLE, _MAP_FACES = 20, 200
_CELLS_A_FACE = 2.2  # leaves gaps between the groups


def component_pairs(material: Material, chosen: tuple[int, int] | None) -> list[tuple[int, int]]:
    """The first two, and then the chosen or a later two. Empty if there are not two."""
    available = len(material.basis.spread)
    if chosen and not (chosen[0] != chosen[1] and min(chosen) >= 1 and max(chosen) <= available):
        remedy = f"Give --components two different numbers from 1 to {available}"
        raise LiveRecogError(
            f"These faces have {counted(available, 'component')}. "
            f"{remedy if available > 1 else 'Leave out --components'}."
        )
    later = min(_LATER_COMPONENT, available)
    return list(dict.fromkeys([(1, 2), chosen or (later - 1, later)])) if available > 1 else []


def on_components(material: Material, pairs: list[tuple[int, int]]) -> Section:
    title, basis = "People on two components", material.basis
    if not pairs:
        return Section(title, [Exhibit("Two components need at least three different pictures.")])
    shown = material.plotted(_PLOT_PEOPLE, _PLOT_FACES)
    coefficients = basis.project(material.rows[shown.rows], max(map(max, pairs)))
    shares = np.diff(studies.variance_share(basis), prepend=0)
    how = "Each dot is a snapshot. Choose two components with --components."
    exhibits = [Exhibit(joined(how, shown.note))]
    for across, up in pairs:
        columns = [across - 1, up - 1]
        places = coefficients[:, columns]
        exhibits.append(
            charts.dots(
                f"Components {across} and {up} have {percent(shares[columns].sum())} of the "
                f"variance. {_gathering(material, shown, places)}",
                {key: places[shown.people == n] for n, key in enumerate(coloured(shown.names))},
                f"component {across}",
                f"component {up}",
            )
        )
    return Section(title, exhibits)


def similarity_map(material: Material) -> Section:
    title, shown = "The similarity map", material.plotted(_MAP_PEOPLE, _MAP_FACES)
    if len(shown.rows) < 3:
        return Section(title, [Exhibit(joined("A map needs three snapshots.", shown.note))])
    how = (
        "Every two faces are joined by a spring, and the springs are let go. A spring's length is "
        "1 if one face is the other's nearest neighbour, 2 if its second nearest, and so on. Each "
        "face then moves to a free cell of a grid. The key gives each frame's person."
    )
    spaces = {
        Key("pixels", BLUE): ("On plain pixels.", material.rows),
        Key("texture", GREEN): ("On texture, which the default method uses.", material.signatures),
    }
    exhibits, energies, key = [Exhibit(how)], {}, coloured(shown.names)
    images = [png(crop) for crop in material.crops[shown.rows]]
    for space, (heading, points) in spaces.items():
        places, energy = relax_springs(points[shown.rows])
        # The random start's energy is so high that it would flatten the rest of the curve.
        energies[space] = energy[1:] / energy[1]
        cells = snap_to_grid(places, math.ceil(math.sqrt(_CELLS_A_FACE * len(places))))
        pins = [
            Pin(image, key[person], *cell)
            for image, person, cell in zip(images, shown.people, cells.tolist(), strict=True)
        ]
        reading = joined(heading, _gathering(material, shown, cells), shown.note)
        exhibits.append(Exhibit(reading, pins=pins, key=key))
    ends = " and ".join(f"{percent(own[-1])} on {space.label}" for space, own in energies.items())
    settling = charts.curves(
        f"The springs' energy, as a share of what it is after the first step. It ends at {ends}.",
        {space: (np.arange(len(own)) + 1, 100 * own) for space, own in energies.items()},
        "step",
        "energy, %",
        100,
    )
    return Section(title, [*exhibits, settling])


def _gathering(material: Material, shown: Plotted, places: Array) -> str:
    """How far the faces gather by person, at the very places where they are drawn."""
    sittings, counts = material.sittings[shown.rows], np.bincount(shown.people)
    if len(shown.names) < 2 or len(set(sittings)) == len(shown.names):
        return "Measuring whether faces gather by person needs two people, one with two sittings."
    by_chance = int(counts @ (counts - 1)) / (len(places) * (len(places) - 1))
    by_sitting = studies.neighbour_share(places, sittings)
    return joined(
        "A face's nearest neighbour here is the same person for "
        f"{percent(studies.neighbour_share(places, shown.people))} of the {len(places)} faces, "
        f"where chance would give {percent(by_chance)}.",
        f"For {percent(by_sitting)} it is from the same sitting too, which is no test of "
        "recognition."
        if by_sitting
        else "",
    )
