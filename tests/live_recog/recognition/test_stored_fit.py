"""A large gallery's stored fit gives what a fresh one would, and holds nobody who was forgotten."""

import sqlite3
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest

from enroll.cache import store_fit
from live_recog import open_gallery
from live_recog.eigenfaces.templates import fit_templates
from live_recog.recognition import stored_fit
from live_recog.recognition.refitter import gallery_codes
from tests.support import names, photo_of


def sql(session, statement):
    with closing(sqlite3.connect(session.gallery.path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def large(cast, monkeypatch):
    """The cast, made to count as a large gallery. Its `afresh` counts the whole fits after that."""
    monkeypatch.setattr(stored_fit, "MANY_SNAPSHOTS", 12)
    monkeypatch.setattr(stored_fit, "MOST_UNSTORED", 6)
    cast.refitter.fresh()
    cast.afresh = Mock(wraps=stored_fit.fit_many)
    monkeypatch.setattr(stored_fit, "fit_many", cast.afresh)
    return cast


def assert_as_if_fresh(session):
    model, found = session.analyser.model, open_gallery().refitter.fresh().templates
    people, codes = gallery_codes(session.gallery, model)
    counts = np.array([len(person.in_use) for person in people if person.in_use])
    plain = fit_templates(codes, counts, model.background)
    assert np.array_equal(found.means, plain.means)
    for name, weights in plain.weights.items():
        assert np.linalg.norm(found.weights[name] - weights) < 2e-3 * np.linalg.norm(weights)


@pytest.mark.parametrize("added", [0, 2, 9])
def test_added_snapshots_are_worked_in_exactly_with_no_fresh_fit(large, added):
    large.enroll("Bea", [photo_of("stranger", n + 1) for n in range(added)])
    large.enroll("Ben", photo_of("Ben", 4))
    large.rename("Ada", "Zoe")
    assert_as_if_fresh(large)
    assert_as_if_fresh(large)  # now from what the first start may have stored
    assert large.afresh.call_count == 0
    assert names(large.identify(photo_of("Ada"))) == ["Zoe"]


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.remove_snapshots(s.gallery.person("Ben").snapshot_ids[:1]),
        lambda s: s.move_snapshots(s.gallery.person("Ben").snapshot_ids[:2], "Dev"),
        lambda s: s.not_this_person(s.identify(photo_of("Ben", 1))[0]),
        lambda s: sql(s, "UPDATE fit SET entry = zeroblob(length(entry)) WHERE key = 0"),
        lambda s: sql(s, "UPDATE fit SET entry = 'text' WHERE key = 2"),
    ],
    ids=["removed", "moved", "set aside", "damaged inverses", "damaged person"],
)
def test_any_other_change_gives_the_fresh_fit_too(large, change):
    change(large)
    assert_as_if_fresh(large)


def test_forgetting_erases_the_fit_and_a_late_one_is_not_stored(large):
    revision, entries = large.gallery.revision(), sql(large, "SELECT * FROM fit")
    assert len(entries) == 5
    large.forget("Ben")
    store_fit(large.gallery.database, revision, entries)
    left = large.gallery.path.read_bytes()
    assert not any(entry[100:164] in left for _, _, entry in entries)
