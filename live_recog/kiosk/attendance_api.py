"""The HTTP API for attendance and visits. Days are the kiosk's own local ones."""

import io
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Annotated, TextIO

from fastapi import APIRouter, Query, Response

from enroll import attendance, visits
from enroll.attendance import Attendance
from enroll.visits import Visit
from live_recog.kiosk.people_api import Id
from live_recog.session import Session

First = Annotated[date | None, Query(alias="from")]
Last = Annotated[date | None, Query(alias="to")]


def _download(file_name: str, write: Callable[[TextIO], None]) -> Response:
    text = io.StringIO(newline="")
    write(text)
    headers = {"Content-Disposition": f"attachment; filename={file_name}"}
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


def attendance_router(session: Session) -> APIRouter:
    router, gallery = APIRouter(tags=["attendance"]), session.gallery

    @router.get("/attendance")
    def who_came(first: First = None, last: Last = None) -> list[Attendance]:
        """Everyone, and whether they came: by default, today."""
        return session.attendance(first, last)

    @router.get("/attendance.csv", response_class=Response)
    def attendance_csv(first: First = None, last: Last = None) -> Response:
        days = "-to-".join(map(str, sorted({first or last or date.today(), last or date.today()})))
        people = session.attendance(first, last)
        return _download(f"attendance-{days}.csv", partial(attendance.write_csv, people))

    @router.post("/people/{person_id}/check-in", status_code=204)
    def check_in(person_id: Id) -> None:
        attendance.check_in(gallery, gallery.person_by_id(person_id))

    @router.post("/people/{person_id}/check-out", status_code=204)
    def check_out(person_id: Id) -> None:
        attendance.check_out(gallery, gallery.person_by_id(person_id))

    @router.get("/visits")
    def list_visits(
        most: Annotated[int, Query(ge=1, le=100_000)] = 200,
        first: First = None,
        last: Last = None,
        person: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    ) -> list[Visit]:
        """The latest recorded visits, oldest first."""
        span = visits.span_of(first, last) if first or last else visits.ALL_TIME
        return visits.list_visits(gallery, most, span, person)

    @router.get("/visits.csv", response_class=Response)
    def visits_csv() -> Response:
        return _download("visits.csv", partial(visits.write_csv, visits.list_visits(gallery)))

    @router.delete("/visits/{visit_id}", status_code=204)
    def remove_visit(visit_id: Id) -> None:
        visits.remove_visit(gallery, visit_id)

    return router
