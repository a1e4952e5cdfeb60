"""The HTTP API for the desk: recent faces and their corrections, and visitors who wait."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from fastapi import APIRouter, Response
from pydantic import BaseModel

from cascades.errors import LiveRecogError
from enroll.people import NotEnrolled
from enroll.visits import local_time, record_by_hand, remove_visit
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.people_api import Id, NewName, PersonOut, check_confirmed, png_of
from live_recog.results import Label


class Correction(BaseModel):
    face: int | None = None
    """A recent face's id. Or else give its `track`, and its `camera` if there are several."""
    track: int | None = None
    camera: str | None = None
    name: str | None
    """Who the face is, or null for "not this person"."""
    confirmed: bool = True
    """If false, a face that is plainly not the person who has that name is refused."""


class FaceOut(BaseModel):
    id: int
    camera: str
    track: int | None
    name: str | None
    live: bool | None
    in_view: bool
    seen: datetime


class ClaimOut(BaseModel):
    id: int
    name: str
    camera: str
    time: datetime
    candidates: list[PersonOut]


class Desk(BaseModel):
    faces: list[FaceOut]
    claims: list[ClaimOut]
    today: date
    revision: str | None
    """It changes whenever the list of people may have."""


def desk_router(hub: Hub) -> APIRouter:
    router, session = APIRouter(tags=["desk"]), hub.session

    @router.get("/desk")
    def desk() -> Desk:
        """The recent faces, newest first, and the visitors who say that they are on the list."""
        recogniser = session.refitter.latest()
        names = {person.id: name for name, person in recogniser.people.items()}
        faces = [
            FaceOut(
                id=recent.id,
                camera=recent.camera,
                track=recent.face.track,
                name=names.get(recent.person_id or 0),
                live=recent.face.live,
                in_view=recent.in_view,
                seen=local_time(recent.last_at),
            )
            for recent in hub.recent.newest_first()
        ]
        claims = [
            ClaimOut(
                id=claim.id,
                name=claim.name,
                camera=claim.camera,
                time=local_time(claim.at),
                candidates=list(map(PersonOut.of, claim.candidates(recogniser))),
            )
            for claim in hub.claims.waiting()
        ]
        return Desk(
            faces=faces, claims=claims, today=date.today(), revision=session.gallery.revision()
        )

    @router.get("/faces/{face_id}", response_class=Response)
    def face_picture(face_id: Id) -> Response:
        """A grey PNG."""
        return png_of(hub.recent.find(face_id).face.snapshots[0])

    @router.post("/corrections", status_code=204)
    def correct(correction: Correction) -> None:
        """Correct the label of a recent face.

        Snapshots of it that are stored under another name are then listed as `set_aside`.
        """
        recent = hub.recent.find(correction.face, correction.track, correction.camera)
        face, was = recent.face, None
        with suppress(NotEnrolled):
            was = session.gallery.person_by_id(recent.person_id or 0)
        face = replace(
            face, label=Label.KNOWN if was else Label.UNKNOWN, closest=was.name if was else None
        )
        if correction.name is None:
            session.not_this_person(face)
            now = None
        else:
            check_confirmed(session.this_is(face, correction.name, confirmed=correction.confirmed))
            now = session.gallery.person(correction.name).id
        recent.refused = (recent.refused | ({was.id} if was else set())) - {now}
        is_news, recent.person_id = now != recent.person_id, now
        if is_news and recent.visit_id:
            remove_visit(session.gallery, recent.visit_id)
        # Someone who is still in view arrives by themselves.
        shown = [each.shown.result for each in hub.stations() if each.name == recent.camera]
        in_view = any(seen.track == face.track for result in shown for seen in result.faces)
        if now and is_news and hub.records_visits and not (in_view or face.awaits_life):
            times = recent.first_at, recent.last_at
            recent.visit_id = record_by_hand(session.gallery, now, *times, recent.camera)

    @router.get("/claims/{claim_id}", response_class=Response)
    def claim_picture(claim_id: Id) -> Response:
        """A grey PNG."""
        return png_of(hub.claims.get(claim_id).portraits[0])

    @router.post("/claims/{claim_id}/confirm", status_code=204)
    def confirm(claim_id: Id, person: NewName) -> None:
        """The visitor is this person: add their snapshots, and record that they came."""
        with hub.claims.answering(claim_id) as claim:
            found = session.gallery.find(person.name)
            if found is None:
                raise LiveRecogError(f"{person.name} is not on the list. Choose someone who is.")
            session.enroller.store(session.enroller.consider(found.name, claim.portraits, True))
            record_by_hand(session.gallery, found.id, claim.at, claim.at, claim.camera)
        session.refitter.fresh()

    @router.delete("/claims/{claim_id}", status_code=204)
    def dismiss(claim_id: Id) -> None:
        with hub.claims.answering(claim_id):
            pass

    return router
