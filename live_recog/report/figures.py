"""The pieces that a section is made of, each ready to be put in the page."""

import base64
import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import cv2
import matplotlib
import numpy as np
from matplotlib.figure import Figure

from cascades.arrays import Array
from cascades.face import CROP_PX

GREEN, AMBER, BLUE, GREY = "#15905a", "#d97a00", "#2a6fd0", "#7a8494"

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser draws the text, and it has a font for every name
    "svg.hashsalt": "live-recog",
    "text.parse_math": False,  # a name may hold dollar signs
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Tile:
    image: str
    caption: str = ""


@dataclass
class Exhibit:
    """One figure, and how to read it."""

    reading: str
    tiles: list[Tile] = field(default_factory=list)
    chart: str = ""
    table: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    title: str
    exhibits: list[Exhibit]


def png(picture: Array) -> str:
    return (
        "data:image/png;base64,"
        + base64.b64encode(cv2.imencode(".png", picture)[1].tobytes()).decode()
    )


def face_tile(row: Array, caption: str = "") -> Tile:
    """From a row of `pixels`, whose values are standard deviations."""
    return Tile(png((128 + 48 * row).clip(0, 255).astype(np.uint8).reshape(CROP_PX, -1)), caption)


def colour_of(person: int) -> tuple[float, ...]:
    return tuple(matplotlib.colormaps["tab20"]((2 * person + person // 10) % 20)[:3])


def short(names: Iterable[str]) -> list[str]:
    return [name if len(name) <= 16 else name[:15] + "…" for name in names]


@contextmanager
def chart(exhibit: Exhibit, height: float, *grid: int, **options: Any) -> Iterator[Any]:
    """Gives the axes to draw on, and puts the drawing in `exhibit`."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(10, height), layout=options.pop("layout", "tight"))
        yield figure.subplots(*grid, **options)
        svg = io.BytesIO()
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    exhibit.chart = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
