import csv
import io
import unicodedata
from contextlib import suppress
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.errors import LiveRecogError
from enroll.names import name_key, tidy_name
from enroll.tree import export_tree, folder_name
from enroll.visits import list_visits, record_arrival, record_departure, write_csv
from live_recog import open_gallery
from tests.support import names, photo_of

AWKWARD = [
    "O'Brien",
    "李雷",
    "مراد",
    "AC/DC",
    "..",
    "con",
    "100%25",
    "Thumbs.db",
    "=1+1",
    'a,"b',
    "雷/" * 40,
]


def test_spellings_of_one_name_are_one_person(empty):
    for number, name in enumerate(["José", "Jose\u0301", "JOSÉ", "  josé\u00a0", "\ufeffJosé"], 1):
        assert empty.enroll(name, photo_of("Ben", number)).name == "José"
    assert [(person.name, len(person.snapshot_ids)) for person in empty.people()] == [("José", 5)]


@pytest.mark.parametrize(
    "name", ["", "  ", "\u200d", "a\x00b", "\x1b[2J", "a\u202eb", "x" * 81, "\udce9"]
)
def test_what_is_not_a_name_is_refused(name):
    with pytest.raises(LiveRecogError):
        tidy_name(name)


@given(st.text(max_size=20))
def test_tidying_is_stable_and_a_folder_name_reads_back(typed):
    with suppress(LiveRecogError):
        name = tidy_name(typed)
        assert tidy_name(name) == name
        assert name_key(unicodedata.normalize("NFD", name)) == name_key(typed)
        assert unquote(folder_name(name)) == name
        assert not set(folder_name(name)) & set("/\\:")


def test_awkward_names_survive_export(empty, tmp_path):
    for name in AWKWARD:
        empty.enroll(name, photo_of("Ben"))
    export_tree(empty.gallery, tmp_path / "tree")
    again = open_gallery(tmp_path / "again.db")
    again.enroll_tree(tmp_path / "tree")
    assert {person.name for person in again.people()} == set(AWKWARD)


def test_an_exported_gallery_recognises_the_same_people(cast, tmp_path):
    assert export_tree(cast.gallery, tmp_path / "tree") == 20
    again = open_gallery(tmp_path / "again.db")
    assert [enrolment.added for enrolment in again.enroll_tree(tmp_path / "tree")] == [5] * 4
    for who in ("Ada", "Ben", "Cleo", "Dev"):
        assert names(again.identify(photo_of(who))) == [who]


def test_names_stay_text_in_a_spreadsheet(empty):
    people = ["=1+1", "+1", "-1", "@SUM(A1)", 'a,"b', "李雷"]
    for second, name in enumerate(people):
        empty.enroll(name, photo_of("Ben"))
        record_departure(empty.gallery, record_arrival(empty.gallery, name, 1e9 + second), 1e9 + 60)
    text = io.StringIO(newline="")
    write_csv(list_visits(empty.gallery), text)
    rows = list(csv.DictReader(io.StringIO(text.getvalue())))
    assert [row["name"] for row in rows] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", 'a,"b', "李雷"]
    assert rows[0]["seconds"] == "60"


@given(
    st.sampled_from("\u2060\u00ad\u034f\u200c\u200d\u2800\u3164\ufe0f\u180e\u2063\U000e0041"),
    st.integers(0, 5),
)
def test_an_unseen_character_never_makes_another_name(unseen, place):
    assert name_key("Ada L"[:place] + unseen + "Ada L"[place:]) == name_key("Ada L")
    with pytest.raises(LiveRecogError, match="empty"):
        tidy_name(unseen * (place + 1))
