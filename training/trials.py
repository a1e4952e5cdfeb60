"""What the calibration learns from: the cues of probes against random galleries."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from cascades.arrays import Array
from cascades.face import Portrait
from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.basis import unit
from training.background import COPIES, Measured, refitted_without
from training.groups import Group, real_groups, simulated_group
from training.methods import Method, Pixels, Texture
from training.teacher import Example
from training.workers import seeded_map

_FOLDS = 3
# (groups in each fold, people in each, galleries drawn from each). Most are the size of a house.
_GROUPS = ((196, 20, 24), (4, 260, 12), (1, 1300, 6))
_REAL_GALLERIES = 200
_SHOTS = (1, 1, 2, 3, 5, 12)
_LOOK_ALIKE_SHARE = 0.6  # of small groups, since a family or a class is more alike than a crowd
_STRANGERS_A_GALLERY = 60
_PROBES_A_GALLERY = 1500


@dataclass(frozen=True, eq=False)
class Trials:
    """One group's probes, each against its closest person in some gallery."""

    source: str | None
    """The scoring set that its people are from, if they are not training people."""
    cues: Array
    right: Array
    """Whether that person is the one in the probe."""
    stranger: Array
    weights: Array
    """They give each gallery's members a total of 1, and its strangers the same."""
    simulated: bool
    """Whether its room or its camera is."""


@dataclass(frozen=True)
class _Plan:
    people: list[list[Example]]
    galleries: int


def simulated_trials(
    examples: list[Example], measured: Measured, background: Background, seed: int
) -> list[Trials]:
    """The background scores its own training people too well. So they are split into folds, and
    each fold is measured by a background that was fitted on the others.
    """
    rng, numbers = np.random.default_rng(seed), measured.people[::COPIES]
    people = [[examples[row] for row in np.flatnonzero(numbers == n)] for n in np.unique(numbers)]
    signatures = background.signature(background.encode_rows(measured.textures[::COPIES]))
    means = np.zeros((len(people), signatures.shape[1]), np.float32)
    np.add.at(means, numbers, signatures)
    means, trials = unit(means), []
    for fold in np.array_split(rng.permutation(len(people)), _FOLDS):
        plans = _plans(people, fold, means, rng)
        work = partial(_simulate, Texture(refitted_without(background, measured, fold)))
        trials += seeded_map(work, plans, int(rng.integers(2**32)))
        print(f"{len(trials)} groups simulated", flush=True)
    return trials


def simulated_pixel_trials(examples: list[Example], method: Pixels, seed: int) -> list[Trials]:
    """A few eigenfaces cannot learn their training people by heart, so this needs no folds."""
    rng, by_person = np.random.default_rng(seed), defaultdict(list)
    for example in examples:
        by_person[example.person].append(example)
    people = list(by_person.values())
    firsts = method.encode([Portrait.take(own[0].grey, own[0].landmarks) for own in people])
    means = unit(firsts[:, :-1] / method.background.eigenfaces.spread)
    plans = _plans(people, np.arange(len(people)), means, rng)
    return seeded_map(partial(_simulate, method), plans, int(rng.integers(2**32)))


def _plans(
    people: list[list[Example]], fold: Array, means: Array, rng: np.random.Generator
) -> list[_Plan]:
    return [
        _Plan([people[n] for n in _choose(people, fold, means, size, rng)], galleries)
        for count, size, galleries in reversed(_GROUPS)
        for _ in range(count)
    ]


def _choose(
    people: list[list[Example]], fold: Array, means: Array, size: int, rng: np.random.Generator
) -> Array:
    """People from one training set. Half of the small groups come from the largest set."""
    sets = np.array([str(people[n][0].person).partition("/")[0] for n in fold])
    photos = np.array([len(people[n]) for n in fold])
    small = size == _GROUPS[0][1]
    names, counts = np.unique(sets, return_counts=True)
    order = names[np.argsort(-counts)]
    name = rng.choice(order[1:]) if small and len(order) > 1 and rng.random() < 0.5 else order[0]
    least = rng.choice([1, 2, 4]) if small else 2
    enough = (sets == name) & (photos >= least)
    pool = fold[enough if enough.sum() >= size else sets == name]
    if small and rng.random() < _LOOK_ALIKE_SHARE:
        return np.asarray(pool[np.argsort(-means[pool] @ means[rng.choice(pool)])[:size]])
    return np.asarray(rng.permutation(pool)[:size])


def _simulate(method: Method, plan: _Plan, rng: np.random.Generator) -> Trials:
    shots = rng.choice([2, 4, 8, 12] if len(plan.people) <= _GROUPS[0][1] else [2, 4])
    group = simulated_group(plan.people, int(shots), method, rng)
    return draw_trials(None, group, plan.galleries, method, rng)


def real_trials(folders: list[Path], method: Method, seed: int) -> list[Trials]:
    return [group for own in seeded_map(partial(_read, method), folders, seed) for group in own]


def _read(method: Method, folder: Path, rng: np.random.Generator) -> list[Trials]:
    groups = real_groups(folder, method, rng)
    found = [draw_trials(folder.name, next(groups), _REAL_GALLERIES, method, rng)]
    for group in groups:
        drawn = draw_trials(folder.name, group, _REAL_GALLERIES // 5, method, rng)
        found.append(replace(drawn, simulated=True))
    return found


def draw_trials(
    source: str | None,
    group: Group,
    galleries: int,
    method: Method,
    rng: np.random.Generator,
) -> Trials:
    able = np.flatnonzero([bool(albums) for albums in group.albums])
    tested = np.hstack(group.probes)
    owners = np.repeat(np.arange(len(group.probes)), list(map(len, group.probes)))
    cues, right, strangers, weights = [], [], [], []
    for _ in range(galleries):
        # Sizes are even on a log scale, over the range that this group is there to cover.
        most = min(0.75 * len(group.albums), len(able))
        size = round(
            np.exp(rng.uniform(np.log(max(most / 20, 0.7) if most > 100 else 0.7), np.log(most)))
        )
        members, shots, way = rng.permutation(able)[:size], rng.choice(_SHOTS), rng.integers(6)
        own = [
            rng.permutation(group.albums[n][way % len(group.albums[n])])[:shots] for n in members
        ]
        enrolled = np.hstack(own)
        free, inside = (
            ~np.isin(group.photos[tested], group.photos[enrolled]),
            np.isin(owners, members),
        )
        known = rng.permutation(np.flatnonzero(free & inside))[:_PROBES_A_GALLERY]
        others = rng.permutation(np.flatnonzero(~inside))[: max(len(known), _STRANGERS_A_GALLERY)]
        picked = np.hstack([known, others])
        counts = np.array(list(map(len, own)))
        found = method.compare(group.codes[enrolled], counts, group.codes[tested[picked]])
        cues.append(found.cues[:, 0])
        right.append(members[found.people[:, 0]] == owners[picked])
        strangers.append(~inside[picked])
        weights.append(1 / np.where(strangers[-1], len(others), len(known)))
    return Trials(
        source,
        np.vstack(cues),
        np.hstack(right),
        np.hstack(strangers),
        np.hstack(weights),
        simulated=source is None,
    )
