import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from cascades.errors import LiveRecogError
from enroll import sheets
from enroll.gallery import Gallery
from enroll.listing import list_people
from enroll.roster import Entry, read_roster
from enroll.tree import names_of_files
from tests.support import assert_one_line, names, photo_of, run

ROWS = [["Spring party, 2027"], [], ["ID", " Full Name ", "GROUP"], ["007", "José Peña", "A"], []]
ROWS += [["0042", "Zoë Müller, Jr", ""], ["", "", ""]]
READ = [Entry(4, "José Peña", "", "007", "A"), Entry(6, "Zoë Müller, Jr", "", "0042", "")]


def load(session, text):
    Path("list.csv").write_text(text, encoding="utf-8")
    return [(row.name, row.outcome) for row in session.enroll_roster("list.csv")]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_as_people_save_one(separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(ROWS)
    assert read_roster(text.getvalue().encode(encoding), "") == READ


def test_a_workbook_with_a_cover_sheet_and_padded_numbers():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in ROWS:
        sheet.append(row)
    sheet["A6"], sheet["A6"].number_format = 42, "0000"
    book.create_sheet("Last year").append(["Name"])
    book.save(file)
    assert "tab Last year" in read_roster(file.getvalue(), "")[0].note
    assert read_roster(file.getvalue(), "") == READ


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Surname;First name\nByron;Ada", "Ada Byron"),
        ("Name,Surname\nAda,Byron", "Ada Byron"),
        ("sep=;\nname\nByron, Ada", "Byron, Ada"),
        ("Name,,\nAda,,\n,,\nName,,\nTotal: 1,,", "Ada"),
        ("#,Name\n1,Ada", "Ada"),
        ("Name (full),Email (work)\nAda,a@b.c", "Ada"),
        ("Names\nName,Group\nAda,1", "Ada"),
    ],
)
def test_other_headers(text, name):
    assert [entry.name for entry in read_roster(text.encode(), "")] == [name]


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"", "headed"),
        (lambda: b"Ada\nBen", "headed"),
        (lambda: "name\nЖюль".encode("cp1251"), "UTF-8"),
        (lambda: "name\nMałgorzata".encode("cp1250"), "UTF-8"),
        (lambda: b'name,id\n"Al,1\nBo,2\nCy,3', "quotation"),
        (lambda: "name\nJosé".encode("mac_roman"), "UTF-8"),
        (lambda: b"name\n\n", "nobody"),
        (lambda: b"\xd0\xcf\x11\xe0old", "old or locked"),
        (lambda: zipped("x"), "not an Excel"),
        (lambda: zipped(bytes(101_000_000)), "too much"),
        (lambda: b"name\n" + b"a\n" * 100_001, "more than"),
        (lambda: photo_of("Ada").read_bytes(), "not a spreadsheet"),
    ],
)
def test_what_is_no_roster_is_refused_with_its_cause(content, words):
    with pytest.raises(LiveRecogError, match=f"Cannot use list: .*{words}"):
        read_roster(content(), "list")


def test_reading_it_again_updates_and_adds_nobody_twice(cast):
    assert load(cast, "name,id,group\nada,01,A\nEve,02,B") == [("ada", "updated"), ("Eve", "added")]
    assert load(cast, "name,id\nada,1\nEve Hill,02") == [
        ("ada", "unchanged"),
        ("Eve Hill", "updated"),
    ]
    listed = [(p.name, p.roster_id, p.group, len(p.in_use)) for p in cast.people() if p.listed]
    assert listed == [("ada", "01", "A", 5), ("Eve Hill", "02", "B", 0)]


def test_a_sheet_that_was_numbered_afresh_gives_nobody_anothers_face(cast):
    load(cast, "name,id\nAda,1\nBen,2\nJon Smith,0042")
    before = cast.people()
    assert {outcome for _, outcome in load(cast, "name,id\nAbe,1\nAda,2\nBen,3")} == {"refused"}
    assert load(cast, "name,id\nZygmunt,1") == [("Zygmunt", "refused")]
    assert cast.people() == before
    assert load(cast, "name,id\nJohn Smith,42") == [("John Smith", "updated")]


def test_a_shared_word_is_a_change_of_name_only_in_a_sheet_that_kept_its_numbers(cast):
    load(cast, "name,id\nAda,1\nBen,2")
    assert {outcome for _, outcome in load(cast, "name,id\nAda Costa,1\nZed,2")} == {"refused"}
    assert load(cast, "name,id\nAda Costa,1\nBen,2")[0] == ("Ada Costa", "updated")


def test_namesakes_are_two_people_and_their_bare_name_is_refused(empty):
    for number, who in enumerate(("Ada", "Ben"), 1):
        shutil.copy(photo_of(who, 1), f"{number}.png")
    load(empty, "name,id,photo\nJo Li,1,1.png")
    found = load(empty, "name,id,photo\nJo Li,2,2.png\njo li,,\nAl,2,")
    assert found == [("Jo Li (2)", "added"), ("jo li", "refused"), ("Al", "refused")]
    assert [names(empty.identify(photo_of(who, 1))) for who in ("Ada", "Ben")] == [
        ["Jo Li (1)"],
        ["Jo Li (2)"],
    ]
    assert [(each.name, each.id) for each in empty.attendance()] == [("Jo Li", "1"), ("Jo Li", "2")]
    assert "Add the ID" in empty.enroll("Jo Li", photo_of("Ada")).skipped[0].text
    with pytest.raises(LiveRecogError, match="Add the ID"):
        empty.forget("Jo Li")


@given(
    st.lists(
        st.lists(
            st.tuples(
                st.sampled_from(["Al", "al", "Bo", "Cy", ""]),
                st.sampled_from(["", "1", "01", "2", "3"]),
            ),
            max_size=5,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_sheet_read_twice_is_as_if_read_once_and_loses_nobody(tmp_path_factory, sheets):
    gallery = Gallery(tmp_path_factory.mktemp("roster") / "g.db")
    for rows in sheets:
        entries = [Entry(n, name, roster_id=id_) for n, (name, id_) in enumerate(rows, 2)]
        before = {person.id for person in gallery.people()}
        first = list_people(gallery, entries)
        once = gallery.people()
        list_people(gallery, [each.entry for each in first if not each.problem])
        assert gallery.people() == once
        assert before <= {person.id for person in once}
        assert all(gallery.find(each.name) for each in first if not each.problem)


def test_the_command_finds_photos_and_reports_each_fault(empty):
    Path("Photos").mkdir()
    shutil.copy(photo_of("Ada", 1), "Photos/Ada.PNG")
    shutil.copy(photo_of("Ben", 1), "Photos/ben.png")
    rows = "Name;Photo\nAda;C:\\Users\\me\\photos\\ada.png\nBen;BEN\nCy;gone.jpg\nDi;\n;x.jpg\n"
    Path("list.csv").write_text(rows)
    for summary in ("4 added, 1 refused", "1 refused, 4 unchanged"):
        done = run("enroll", "--roster", "list.csv")
        assert (done.returncode, summary in done.stdout) == (0, True)
        assert [line.split(":")[0] for line in done.stderr.splitlines()] == [
            "Skipped gone.jpg",
            "Skipped row 6",
        ]
    assert [p["snapshots"] for p in json.loads(run("people", "list", "--json").stdout)] == [
        1,
        1,
        0,
        0,
    ]
    assert run("evaluate").returncode == run("people", "export", "out").returncode == 0
    assert_one_line(run("enroll", "--roster", "nothing.csv"), "nothing.csv")


def test_someone_on_the_list_stays_when_their_only_photo_was_anothers(cast):
    shutil.copy(photo_of("stranger", 1), "a.png")
    load(cast, "name,id,photo\nEve,7,a.png\nFay,8,")
    (misfiled,) = cast.this_is(cast.identify(photo_of("stranger", 1))[0], "Fay").misfiled
    cast.move_snapshots(misfiled.snapshot_ids, "Fay")
    assert (misfiled.all_of_them, cast.gallery.person("Eve").snapshot_ids) == (False, ())
    assert cast.snapshots("Eve") == []
    cast.merge("Eve", "Ada")
    assert (cast.gallery.find("Eve"), cast.gallery.person("Ada").roster_id) == (None, "7")
    cast.forget("Fay")
    load(cast, "name\nGus")
    cast.merge("Ben", "Gus")
    assert names(cast.identify(photo_of("Ben"))) == ["Gus"]


def test_a_flat_folder_is_named_by_its_files(empty):
    Path("flat").mkdir()
    for file, who, number in (
        ("Ada Byron.png", "Ada", 1),
        ("ada_byron (2).PNG", "Ada", 3),
        ("李雷.png", "Ben", 1),
        ("IMG_0042.png", "Dev", 1),
    ):
        shutil.copy(photo_of(who, number), f"flat/{file}")
    assert "Skipped flat/IMG_0042.png" in run("enroll", "--tree", "flat").stderr
    assert [(p.name.title(), len(p.snapshot_ids)) for p in empty.people()] == [
        ("Ada Byron", 2),
        ("李雷", 1),
    ]
    assert names_of_files(
        ["Guest 1.jpg", "Guest 2.jpg", "Al.jpg", "Al 2.jpg", "J. R. Li.jpg", "7.jpg"]
    ) == ["Guest 1", "Guest 2", "Al", "Al", "J. R. Li", None]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_no_cell_is_written_as_a_formula(text):
    file = io.StringIO(newline="")
    sheets.write_csv(["a"], [[text]], file)
    (cell,) = list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1]
    assert cell in (text, "'" + text)
    assert not cell.startswith(tuple("=+-@"))
