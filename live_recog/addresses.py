"""The addresses of cameras and brokers: telling one that is wrong from one that is only down."""

import socket
from urllib.parse import SplitResult, urlsplit

from cascades.errors import LiveRecogError

HOW_TO_WRITE = "In a password, write @ as %40, / as %2F, # as %23 and ? as %3F."

_CONNECT_S = 3.0


class Unreachable(LiveRecogError):
    """Nothing answers there now, as after a power cut."""


def parts_of(url: str) -> SplitResult:
    """With a host, and a port that can be read."""
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    remedy = HOW_TO_WRITE if "@" in url else "Check its host and port."
    raise LiveRecogError(f"The address cannot be read. {remedy}")


def has_raw_password(url: str) -> bool:
    """Whether a password seems to hold letters that end it too soon."""
    login = url.partition("://")[2].rpartition("@")[0]
    is_query = "?" in login and "=" in login.partition("?")[2] and "/" in login
    return ":" in login and not is_query and bool(set(login) & set("@/#?"))


def why_unreachable(host: str, port: int, error: Exception) -> LiveRecogError:
    """A name that is known not to exist is wrong. One that ends in .local is not known while its
    device is off.
    """
    where = f"{f'[{host}]' if ':' in host else host}:{port}"
    unknown = isinstance(error, socket.gaierror) and error.errno != socket.EAI_AGAIN
    if isinstance(error, ValueError) or (unknown and not host.endswith(".local")):
        return LiveRecogError(f"There is no host called {host}. Check the address.")
    cause = getattr(error, "strerror", None) or "timed out"
    return Unreachable(
        f"Nothing answers at {where} ({cause}). Check that it is on, and the address."
    )


def check_reachable(host: str, port: int, greeting: bytes) -> None:
    """With a `greeting`, it must also answer: a proxy takes connections before its server is up."""
    try:
        with socket.create_connection((host, port), _CONNECT_S) as connection:
            connection.sendall(greeting)
            if greeting and not connection.recv(1):
                raise ConnectionResetError(0, "it hung up")
    except (OSError, ValueError) as error:
        raise why_unreachable(host, port, error) from None
