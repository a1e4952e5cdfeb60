"""Charts of one panel each, narrow enough to be read on a phone. Their keys are in the page."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cascades.arrays import Array
from live_recog.report.figures import AMBER, Exhibit, Key, data_url

_SIZE_IN = (3.8, 2.7)  # on a screen 390 px wide, 9 pt text then comes out at over 11 px
_PANEL = (0.16, 0.17, 0.8, 0.8)  # fixed margins, since a layout pass draws everything once more
_BINS = 30
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "live-recog",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def curves(
    reading: str, lines: Mapping[Key, tuple[Array, Array]], across: str, up: str, top: float | None
) -> Exhibit:
    """Each line is (whole numbers across, values). The scale is from 0 to `top`, or to fit."""

    def draw(axes: Axes) -> None:
        for key, (x, y) in lines.items():
            # Dots keep a curve of one point visible.
            axes.plot(x, y, color=key.colour, marker="o", markevery=len(x) // 20 + 1, markersize=3)
        axes.set_ylim(0, None if top is None else 1.03 * top)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))

    return Exhibit(reading, chart=_chart(draw, across, up), key=list(lines))


def dots(reading: str, groups: Mapping[Key, Array], across: str, up: str) -> Exhibit:
    """Each group is (n, 2)."""

    def draw(axes: Axes) -> None:
        for key, places in groups.items():
            axes.plot(*places.T, "o", color=key.colour, markersize=3.5)

    key = [Key(each.label, each.colour) for each in groups]
    return Exhibit(reading, chart=_chart(draw, across, up), key=key)


def histograms(reading: str, groups: Mapping[Key, Array], line: float, across: str) -> Exhibit:
    """Each group's values as shares of that group, and a threshold."""
    edges = np.histogram_bin_edges(np.concatenate([*groups.values(), [line]]), _BINS)

    def draw(axes: Axes) -> None:
        for key, values in groups.items():
            shares = 100 * np.histogram(values, edges)[0] / len(values)
            axes.stairs(shares, edges, fill=True, alpha=0.7, color=key.colour)
        axes.axvline(line, color=AMBER)

    chart = _chart(draw, across, "% of the group")
    return Exhibit(reading, chart=chart, key=[*groups, Key("threshold", AMBER)])


def _chart(draw: Callable[[Axes], None], across: str, up: str) -> str:
    svg = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=_SIZE_IN)
        axes = figure.add_axes(_PANEL, xlabel=across, ylabel=up)
        axes.locator_params(nbins=5)
        draw(axes)
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return data_url("image/svg+xml", svg.getvalue())
