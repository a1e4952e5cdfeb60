"""The HTTP API for setting up a tablet: a link that works once, as a QR code."""

from urllib.parse import urlencode

import segno
from fastapi import APIRouter, Request
from pydantic import BaseModel

from cascades.errors import LiveRecogError
from enroll.names import tidy_name
from live_recog.kiosk.access import Access
from live_recog.kiosk.guard import Site
from live_recog.kiosk.keys import ANY_ADDRESS, own_addresses


class Pairing(BaseModel):
    camera: str


class Link(BaseModel):
    url: str
    qr: str
    """An SVG picture, as a data URI."""


def pairing_router(access: Access, site: Site) -> APIRouter:
    router = APIRouter(tags=["desk"])

    @router.post("/pairings")
    async def pair(pairing: Pairing, request: Request) -> list[Link]:
        """A link for each of this machine's addresses. One of them works, once, for 10 minutes."""
        if site.is_local:
            raise LiveRecogError(
                "Only this computer can reach the kiosk. Start it again with --host 0.0.0.0"
            )
        query = urlencode({"camera": tidy_name(pairing.camera), "token": access.new_pairing()})
        urls = [f"{origin}/?{query}" for origin in _origins(site, *request.scope["server"])]
        return [Link(url=url, qr=segno.make_qr(url).svg_data_uri(light="#fff")) for url in urls]

    return router


def _origins(site: Site, reached_at: str, port: int) -> list[str]:
    """By number, since a tablet seldom knows this machine's name."""
    if site.public_url:
        return [site.public_url]
    hosts = [site.host]
    if site.host in ANY_ADDRESS:
        known = dict.fromkeys([reached_at, *own_addresses()])
        hosts = [host for host in known if not host.startswith(("127.", "169.254.", "::1"))]
    if not hosts:
        raise LiveRecogError("This computer is on no network. Connect it, and try again.")
    return [site.origin(host, port) for host in hosts]
