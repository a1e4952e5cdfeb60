"""The HTTP API for a roster: first the list, then its photos a few at a time, so that a page can
show progress. A sheet's photo cells are matched to uploads only, and never to this machine's files.
"""

from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile
from pydantic import BaseModel

from cascades.errors import LiveRecogError
from enroll.intake import Note, Upload
from enroll.listing import Listing, Outcome, list_people
from enroll.names import tidy_name
from enroll.roster import PhotoIndex, read_roster
from enroll.sheets import MAX_SHEET_BYTES
from enroll.tree import names_of_files
from live_recog.kiosk.limits import API_ENROLMENTS_A_MINUTE, MAX_PHOTOS_A_REQUEST, RateLimit
from live_recog.kiosk.uploads import PhotoWorker, upload_of
from live_recog.session import Session

_UNNAMED = 'Its name does not say who it is of. Call it "First Last.jpg".'


class Row(BaseModel):
    row: int | None = None
    name: str
    outcome: Outcome | None = None
    """None for a photo that came with no sheet."""
    problem: str | None = None
    note: str | None = None
    photo: str | None = None
    """Which of `files` to send for this person."""


class PhotoResult(BaseModel):
    name: str
    added: int
    faults: list[Note]
    advice: list[Note]
    resembles: str | None


def _row(listing: Listing, photos: PhotoIndex) -> Row:
    entry = listing.entry
    row = Row(
        row=entry.row,
        name=listing.name,
        outcome=listing.outcome,
        problem=listing.problem,
        note=listing.note,
    )
    if entry.photo and not listing.problem:
        try:
            row.photo = photos.find(entry.photo)
        except LiveRecogError as error:
            row.problem = f"{entry.photo}: {error}"
    return row


def _rows_of_files(files: list[str]) -> list[Row]:
    names = names_of_files([PureWindowsPath(file).name for file in files])
    return [
        Row(name=name, photo=file) if name else Row(name=file, outcome="refused", problem=_UNNAMED)
        for file, name in zip(files, names, strict=True)
    ]


def roster_router(session: Session, worker: PhotoWorker) -> APIRouter:
    router, rate = APIRouter(tags=["roster"]), RateLimit(API_ENROLMENTS_A_MINUTE)

    @router.post("/roster")
    def put_on_the_list(
        sheet: Annotated[UploadFile | None, File()] = None, files: Annotated[str, Form()] = ""
    ) -> list[Row]:
        """`files` has the name of each photo at hand, one a line. Those that the sheet does not
        name, if it has no photo column, are taken to be called "First Last.jpg".
        """
        rate.spend()
        at_hand = files.splitlines()
        if sheet is None:
            return _rows_of_files(at_hand)
        entries = read_roster(sheet.file.read(MAX_SHEET_BYTES + 1), sheet.filename or "the sheet")
        photos = PhotoIndex(at_hand)
        rows = [_row(listing, photos) for listing in list_people(session.gallery, entries)]
        return rows if any(entry.photo for entry in entries) else rows + _rows_of_files(at_hand)

    @router.post("/roster/photos")
    async def add_photos(
        names: Annotated[list[str], Form()], photos: Annotated[list[UploadFile], File()]
    ) -> list[PhotoResult]:
        """Each photo is of the person named in the same place. There is one result a person."""
        if len(names) != len(photos) or len(photos) > MAX_PHOTOS_A_REQUEST:
            raise LiveRecogError(
                f"Send one name a photo, and at most {MAX_PHOTOS_A_REQUEST} photos."
            )
        rate.spend()
        people: dict[str, list[Upload]] = {}
        for name, photo in zip(names, photos, strict=True):
            people.setdefault(tidy_name(name), []).append(upload_of(photo))
        done = await worker.run(
            lambda: session.enroller.from_pictures(people, False, False, lambda: None)
        )
        return [
            PhotoResult(
                name=name,
                added=each.added,
                faults=list(each.faults),
                advice=list(each.advice),
                resembles=each.resembles,
            )
            for name, each in zip(people, done, strict=True)
        ]

    return router
