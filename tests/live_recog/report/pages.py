"""Made-up galleries of any size, and a page taken apart into what a reader sees."""

import html
import re
from dataclasses import dataclass

import cv2
import numpy as np

from enroll.photos import read_photo
from live_recog.recognition.labelled_faces import LabelledFaces
from tests.support import photo_of


def made_up(analyser, takes, names=None):
    """`takes` has a list for each person, with the take that each of their faces is from.

    Crops and signatures are a person's own pattern plus noise, with enough noise for mistakes.
    """
    rng, background = np.random.default_rng(len(takes)), analyser.background
    people = np.repeat(np.arange(len(takes)), list(map(len, takes)))

    def varied(size, own):
        patterns = own * rng.normal(size=(len(takes), size))
        return patterns[people] + rng.normal(size=(len(people), size))

    (real,) = analyser.analyse(read_photo(photo_of("Ben")))
    codes = np.tile(real.code, (len(people), 1))
    size = background.signature_size
    codes[:, :size] = varied(size, 0.35) * background.variances[:size] ** 0.5
    patches = varied(144, 0.6).reshape(-1, 12, 12)
    crops = [real.face.portrait.crop() + 25 * cv2.resize(patch, (64, 64)) for patch in patches]
    return LabelledFaces(
        analyser.model,
        1.0,
        tuple(names or (f"P{person}" for person in range(len(takes)))),
        people,
        np.concatenate(takes),
        codes,
        np.clip(crops, 0, 255).astype(np.uint8).__getitem__,
    )


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


@dataclass
class Figure:
    markup: str

    @property
    def caption(self):
        return text_of(re.search(r"<figcaption>(.*?)</figcaption>", self.markup, re.DOTALL)[1])

    def each(self, tag):
        """The text of every such element."""
        return list(map(text_of, re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", self.markup)))

    def numbers(self, sentence):
        """The numbers that stand at each # of a sentence in the caption."""
        number = r"(?:over |under )?(-?[\d,]*\d(?:\.\d+)?)"
        found = re.search(number.join(map(re.escape, sentence.split("#"))), self.caption)
        assert found, (sentence, self.caption)
        return [float(each.replace(",", "")) for each in found.groups()]


def figures(page, study):
    section = re.search(rf'<section id="s{study}">(.*?)</section>', page, re.DOTALL)[1]
    return list(map(Figure, re.findall(r"<figure.*?</figure>", section, re.DOTALL)))
