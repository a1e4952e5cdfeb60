import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from enroll.people import NameTaken
from enroll.schema import migrate
from enroll.visits import list_visits, record_arrival
from live_recog import open_gallery
from live_recog.recognition.reconstruction import GalleryEigenfaces, gallery_eigenfaces
from tests.support import eventually, names, photo_of, run


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize("writable", [True, False])
def test_a_stored_gallery_of_format_1_opens_whole(tmp_path, monkeypatch, writable):
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "gallery.db")
    if not writable:
        connect = sqlite3.connect
        monkeypatch.setattr(
            sqlite3, "connect", lambda to, **rest: connect(to.replace("=rw", "=ro"), **rest)
        )
    session = open_gallery()
    assert [(p.name, len(p.snapshot_ids)) for p in session.people()] == [("José", 2), ("李雷", 2)]
    assert names(session.identify(photo_of("Ben", 1))) == ["José"]
    assert [visit.name for visit in list_visits(session.gallery)] == ["李雷"]
    recogniser = session.refitter.fresh()
    assert recogniser.strictness == 2
    assert recogniser.rejections_of(
        session.identify(photo_of("stranger"))[0].observation.code[None]
    )
    with session.gallery.database._connect() as stored:
        assert stored.execute("PRAGMA user_version").fetchone() == (4 if writable else 1,)


def test_names_that_differed_only_by_an_unseen_letter_are_both_kept(tmp_path):
    path = shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / "gallery.db")
    sql(path, "UPDATE people SET name = 'José\u2060', name_key = 'josé\u2060' WHERE name = '李雷'")
    gallery = Gallery(path)
    assert [len(gallery.person(name).snapshot_ids) for name in ("José", "José (2)")] == [2, 2]


def test_a_stored_gallery_of_format_2_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("format-2.sqlite"), tmp_path / "gallery.db")
    session = open_gallery()
    found = [(p.name, len(p.snapshot_ids), len(p.set_aside)) for p in session.people()]
    assert found == [("Ben", 3, 1), ("Eve", 1, 0)]
    assert names(session.identify(photo_of("Ada", 1))) == ["Eve"]
    assert [(visit.name, visit.cut_off) for visit in list_visits(session.gallery)] == [
        ("Ben", True)
    ]


def test_a_stored_gallery_of_format_3_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("format-3.sqlite"), tmp_path / "gallery.db")
    session = open_gallery()
    found = [(p.name, p.roster_id, p.group, len(p.snapshot_ids)) for p in session.people()]
    assert found == [("Jo Li (007)", "007", "Staff", 1), ("Jo Li (008)", "008", None, 0)]
    assert names(session.identify(photo_of("Ben", 1))) == ["Jo Li (007)"]
    (visit,) = list_visits(session.gallery)
    assert (visit.name, visit.seconds, visit.camera, visit.by_hand) == (
        "Jo Li (008)",
        60,
        "door",
        True,
    )


def test_a_stored_gallery_of_format_4_opens_whole(tmp_path):
    shutil.copy(Path(__file__).with_name("format-4.sqlite"), tmp_path / "gallery.db")
    session = open_gallery()
    assert [(p.name, len(p.snapshot_ids)) for p in session.people()] == [("Zoë", 2)]
    assert names(session.identify(photo_of("Ada", 1))) == ["Zoë"]


@pytest.mark.parametrize("texture", ["zeroblob(100)", "zeroblob(7)", "'text'"])
def test_a_damaged_correction_is_named_and_the_rest_works(cast, texture):
    cast.not_this_person(cast.identify(photo_of("Ada"))[0])
    sql(cast.gallery.path, f"UPDATE rejections SET texture = {texture}")
    done = run("identify", photo_of("Ben"))
    assert done.stderr == "A correction for Ada is damaged, so it is not used. Make it again.\n"
    assert ": Ben (" in done.stdout


def test_an_unreadable_gallery_is_reported_once_by_the_panel(cast, caplog):
    eigenfaces = GalleryEigenfaces(cast.gallery, cast.analyser.model)
    recogniser = cast.refitter.fresh()
    cast.gallery.path.write_text("my diary")
    for _ in range(3):
        assert eigenfaces.of(recogniser) is cast.eigenfaces
        eventually(lambda: caplog.records)
    assert len(caplog.records) == 1


def test_reading_creates_no_file(empty):
    assert empty.people() == []
    assert empty.identify(photo_of("Ada"))[0].label == "unknown"
    assert not empty.gallery.path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
@pytest.mark.parametrize("made_by_user", [False, True])
def test_only_the_owner_can_read_it(tmp_path, made_by_user):
    if made_by_user:
        (tmp_path / "gallery.db").touch(0o644)
    session = open_gallery()
    session.enroll("Ada", photo_of("Ada"))
    session.gallery.database.back_up(tmp_path / "backup.db")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("*.db")} == {0o600}


def test_a_path_may_hold_any_letter(tmp_path):
    path = tmp_path / "new folder" / "人? #1%20.db"
    open_gallery(path).enroll("Ada", photo_of("Ada"))
    assert [person.name for person in Gallery(path).people()] == ["Ada"]


def test_rename_keeps_the_face_and_never_merges(cast):
    cast.rename("ben", "BEN")
    assert names(cast.identify(photo_of("Ben"))) == ["BEN"]
    with pytest.raises(NameTaken):
        cast.rename("Ada", "ben")


def test_forgetting_leaves_no_byte(cast, tmp_path):
    before = gallery_eigenfaces(cast.gallery, cast.analyser.model)
    cast.enroll("Quixote Zebedee", [photo_of("stranger", n) for n in range(1, 9)])
    cast.rename("Quixote Zebedee", "Xanthippe Yew")
    record_arrival(cast.gallery, "Xanthippe Yew", time.time())
    assert not np.allclose(gallery_eigenfaces(cast.gallery, cast.analyser.model).mean, before.mean)
    path = cast.gallery.path
    rows = sql(
        path, "SELECT png, landmarks, code FROM snapshots JOIN cache ON id = snapshot WHERE id > 20"
    )
    traces = [blob[at : at + 24] for row in rows for blob in row for at in (len(blob) // 3, -40)]
    assert sum(trace in path.read_bytes() for trace in traces) > len(traces) // 2
    cast.forget("xanthippe yew")
    everything = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert not [t for t in [*traces, b"uixote", b"anthippe"] if t in everything]
    assert list_visits(cast.gallery) == []
    assert names(cast.identify(photo_of("stranger"))) == []
    assert np.allclose(gallery_eigenfaces(cast.gallery, cast.analyser.model).mean, before.mean)


def test_a_guest_is_erased_when_their_time_is_up(cast):
    portraits = cast.identify(photo_of("stranger"))[0].snapshots
    cast.gallery.add("Stays", portraits, expires=time.time() + 999)
    cast.gallery.add("Guest", portraits, expires=time.time() - 1)
    assert cast.refitter.fresh().names == ("Ada", "Ben", "Cleo", "Dev", "Stays")
    assert b"Guest" not in cast.gallery.path.read_bytes()


def test_any_change_that_erases_a_guest_compacts_the_file(cast):
    ben = cast.gallery.person("Ben").snapshot_ids
    cast.gallery.add("Guest", cast.gallery.portraits(ben), expires=time.time() - 1)
    cast.gallery.move_snapshots(ben[:1], "Dev")
    with cast.gallery.database.reading() as database:
        assert database.execute("PRAGMA freelist_count").fetchone() == (0,)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_large_old_gallery_is_migrated_with_no_copy_in_memory(tmp_path, monkeypatch, version):
    path = shutil.copy(Path(__file__).with_name(f"format-{version}.sqlite"), tmp_path / "old.db")
    monkeypatch.setattr("enroll.database._CHECKED_WHOLE_BYTES", 0)
    migrated = []

    def watched(database, *rest):
        migrated.append(database.execute("PRAGMA database_list").fetchone()[2])
        migrate(database, *rest)

    monkeypatch.setattr("enroll.database.migrate", watched)
    assert len(Gallery(path).people()) == 2
    assert migrated == [str(path.resolve())]


def test_a_guest_can_be_corrected_but_not_enrolled_onto(cast):
    first, second = (cast.identify(photo_of("stranger", number))[0] for number in (1, 2))
    cast.gallery.add("Guest", first.snapshots, expires=time.time() + 999)
    with pytest.raises(LiveRecogError, match="just for today"):
        cast.add_snapshots("guest", second.snapshots)
    assert cast.this_is(second, "guest").added == 1


def test_the_last_snapshot_cannot_be_removed(empty):
    empty.enroll("Ada", [photo_of("Ada", 1), photo_of("Ada", 2)])
    first, second = empty.people()[0].snapshot_ids
    empty.remove_snapshots([first])
    with pytest.raises(LiveRecogError, match="no snapshot"):
        empty.remove_snapshots([second])


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE cache SET code = zeroblob(length(code))",
        "UPDATE cache SET checksum = 1",
        "UPDATE cache SET code = 'x'",
        "DELETE FROM cache",
    ],
)
def test_a_damaged_or_stale_cache_is_rebuilt(cast, change):
    score, sound = (
        cast.identify(photo_of("Ben"))[0].score,
        sql(cast.gallery.path, "SELECT count(*), sum(length(code)) FROM cache"),
    )
    sql(cast.gallery.path, change)
    assert open_gallery().identify(photo_of("Ben"))[0].score == pytest.approx(score, abs=0.02)
    assert sql(cast.gallery.path, "SELECT count(*), sum(length(code)) FROM cache") == sound


def _overwrite(path, at):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: _overwrite(path, 0), "damaged"),
        (lambda path: _overwrite(path, 4096 * 30), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (lambda path: path.write_text("my diary"), "not a gallery"),
        (lambda path: path.write_text("x"), "not a gallery"),
        (lambda path: (path.unlink(), sql(path, "CREATE TABLE people (name)")), "another program"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "newer"),
    ],
)
def test_a_file_that_is_not_ours_to_use_is_left_untouched(cast, spoil, cause):
    path = cast.gallery.path
    spoil(path)
    content = path.read_bytes()
    with pytest.raises(LiveRecogError, match=cause):
        open_gallery().enroll("Eve", photo_of("stranger"))
    assert path.read_bytes() == content


def test_a_backup_never_replaces_a_file(cast):
    with pytest.raises(LiveRecogError, match="already exists"):
        cast.gallery.database.back_up(cast.gallery.path)
