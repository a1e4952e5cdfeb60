"""The HTTP API for people and their snapshots. Paths use ids, so a name may hold any letter."""

from datetime import datetime
from typing import Annotated

import cv2
from fastapi import APIRouter, File, Form, Path, Response, UploadFile
from pydantic import BaseModel, Field

from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.people import Person
from live_recog.kiosk.limits import API_ENROLMENTS_A_MINUTE, MAX_PHOTOS_A_REQUEST, RateLimit
from live_recog.kiosk.uploads import PhotoWorker, upload_of
from live_recog.recognition.corrections import Unconfirmed
from live_recog.recognition.enrolment import Enrolment
from live_recog.session import Session

Id = Annotated[int, Path(ge=0, lt=2**63)]


class PersonOut(BaseModel):
    id: int
    name: str
    snapshots: list[int]
    expires: datetime | None
    set_aside: list[int]
    listed: bool
    roster_id: str | None
    group: str | None

    @classmethod
    def of(cls, person: Person) -> PersonOut:
        expires = datetime.fromtimestamp(person.expires).astimezone() if person.expires else None
        return cls(
            id=person.id,
            name=person.name,
            snapshots=list(person.snapshot_ids),
            expires=expires,
            set_aside=sorted(person.set_aside),
            listed=person.listed,
            roster_id=person.roster_id,
            group=person.group,
        )


class SnapshotOut(BaseModel):
    id: int
    take: int
    stray: bool
    set_aside: bool


class Merge(BaseModel):
    into: str
    confirmed: bool = False


class Move(BaseModel):
    snapshots: list[Annotated[int, Field(ge=0, lt=2**63)]]
    name: str


class NewName(BaseModel):
    name: str


def png_of(portrait: Portrait) -> Response:
    return Response(cv2.imencode(".png", portrait.grey)[1].tobytes(), media_type="image/png")


def check_confirmed(enrolment: Enrolment) -> None:
    if enrolment.needs_confirmation:
        raise Unconfirmed(f"This is plainly not the {enrolment.name} who is enrolled.")


def people_router(session: Session, worker: PhotoWorker) -> APIRouter:
    router, rate = APIRouter(tags=["people"]), RateLimit(API_ENROLMENTS_A_MINUTE)

    def name_of(person_id: int) -> str:
        return session.gallery.person_by_id(person_id).name

    @router.get("/people")
    def list_people() -> list[PersonOut]:
        return [PersonOut.of(person) for person in session.people()]

    @router.post("/people")
    async def enrol(
        name: Annotated[str, Form()],
        photos: Annotated[list[UploadFile], File()],
        cropped: Annotated[bool, Form()] = False,
        confirmed: Annotated[bool, Form()] = False,
    ) -> Enrolment:
        """Add photos to a person, who is created if need be."""
        if len(photos) > MAX_PHOTOS_A_REQUEST:
            raise LiveRecogError(
                f"That is more than {MAX_PHOTOS_A_REQUEST} photos. Send fewer at once."
            )
        rate.spend()
        uploads = list(map(upload_of, photos))
        enrolment = await worker.run(
            lambda: session.enroll(name, uploads, cropped, confirmed=confirmed)
        )
        check_confirmed(enrolment)
        if not (enrolment.added or enrolment.restored):
            raise LiveRecogError(
                " ".join(f"{note.source}: {note.text}" for note in enrolment.skipped)
            )
        return enrolment

    @router.patch("/people/{person_id}")
    def rename(person_id: Id, change: NewName) -> PersonOut:
        session.rename(name_of(person_id), change.name)
        return PersonOut.of(session.gallery.person(change.name))

    @router.delete("/people/{person_id}", status_code=204)
    def forget(person_id: Id) -> None:
        """Erase a person, their snapshots and their visits."""
        session.forget(name_of(person_id))

    @router.post("/people/{person_id}/merge")
    def merge(person_id: Id, change: Merge) -> PersonOut:
        """Make this person and the one called `into` one, under that name."""
        session.merge(name_of(person_id), change.into, confirmed=change.confirmed)
        return PersonOut.of(session.gallery.person(change.into))

    @router.get("/people/{person_id}/snapshots")
    def list_snapshots(person_id: Id) -> list[SnapshotOut]:
        found = session.snapshots(name_of(person_id))
        return [SnapshotOut.model_validate(each.to_json()) for each in found]

    @router.post("/snapshots/move", status_code=204)
    def move_snapshots(change: Move) -> None:
        """Give snapshots to the person called `name`. Whoever is left with none is merged."""
        session.move_snapshots(change.snapshots, change.name)

    @router.get("/snapshots/{snapshot_id}", response_class=Response)
    def snapshot(snapshot_id: Id) -> Response:
        """A grey PNG."""
        return png_of(session.gallery.portrait(snapshot_id))

    @router.delete("/snapshots/{snapshot_id}", status_code=204)
    def remove_snapshot(snapshot_id: Id) -> None:
        session.remove_snapshots([snapshot_id])

    return router
