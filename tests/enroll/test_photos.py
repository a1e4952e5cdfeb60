import io
import struct

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enroll.photos import UnreadablePhoto, files_under, read_photo
from tests.enroll.real_photos import SAME_SIZE, VARIANTS, clean, png_claiming, save_variant
from tests.support import names, photo_of, standing, write_video


@pytest.mark.parametrize("name", VARIANTS)
def test_a_photo_as_people_save_it_gives_the_same_result(cast, tmp_path, name):
    path = save_variant(tmp_path, name)
    found = cast.identify(path)
    assert names(found) == ["Ben"]
    if name in SAME_SIZE:
        clean().save("clean.png")
        assert found[0].box == pytest.approx(cast.identify("clean.png")[0].box, abs=4)
    enrolment = cast.enroll("Twin", path)
    assert (enrolment.added, enrolment.resembles) == (1, "Ben")


def test_a_mirrored_selfie_is_the_same_person(cast):
    assert names(cast.identify(read_photo(photo_of("Ben"))[:, ::-1])) == ["Ben"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"shopping list", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (photo_of("Ada").read_bytes()[:2000], "cut off"),
        (png_claiming(12_000, 11_000), "120 megapixels"),
        (png_claiming(90_000, 90_000), "120 megapixels"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(UnreadablePhoto, match=cause):
        read_photo(tmp_path / "a.jpg")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["exif6.jpg", "phone.heic", "a.webp", "a.gif", "a.tif", "a.pgm", "alpha.png"]
)
def test_damage_gives_a_picture_or_a_reason(tmp_path, name):
    whole = save_variant(tmp_path, name).read_bytes()

    @given(st.integers(0, 300), st.binary(min_size=1, max_size=4), st.floats(0, 1))
    def check(at, junk, share):
        damaged = whole[:at] + junk + whole[at + len(junk) :]
        for content in (damaged, whole[: int(share * len(whole))]):
            try:
                outcome = read_photo(io.BytesIO(content)).ndim
            except UnreadablePhoto as error:
                outcome = str(error).count("\n") + 2
            assert outcome == 2

    check()


def test_litter_and_notes_are_passed_over_and_frames_are_in_order(tmp_path):
    litter = [".DS_Store", "._2.jpg", "Thumbs.db", "notes.txt", "README", "desktop.ini", "2.AAE"]
    for name in [*litter, "10.jpg", "2.jpg"]:
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [path.name for path in files_under(tmp_path)] == ["2.jpg", "10.jpg"]


def test_a_phone_video_stands_upright(cast, tmp_path):
    sideways = [cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE) for frame in standing("Ben", 10)]
    video = write_video(tmp_path / "phone.MOV", sideways)
    content = bytearray(video.read_bytes())
    matrix_at = content.rindex(b"tkhd") + 44
    content[matrix_at : matrix_at + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    video.write_bytes(content)
    last = list(cast.watch(video))[-1]
    assert (last.frame.grey.shape, names(last.faces)) == ((480, 640), ["Ben"])
    assert cast.enroll("Twin", video).resembles == "Ben"
