"""What a kiosk on a network keeps between runs: its certificate, and the key for its screens."""

import hashlib
import ipaddress
import os
import secrets
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from cascades.errors import LiveRecogError
from enroll.locations import data_folder
from enroll.private_files import new_private_file

ANY_ADDRESS = ("0.0.0.0", "::", "")

_VALID = timedelta(days=800)  # Apple's systems refuse more than 825
_RENEW_WITH = timedelta(days=100)  # left, since a kiosk may then run for months


@dataclass(frozen=True)
class Certificate:
    file: Path
    key_file: Path

    def checked(self) -> Certificate:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.file, self.key_file, password="")
        except OSError as error:
            raise LiveRecogError(
                f"Cannot use the certificate {self.file} ({error.strerror}). Give --tls-cert and "
                "--tls-key a matching pair of PEM files, with no password."
            ) from None
        return self

    def fingerprint(self) -> str:
        """SHA-256, as a browser shows it."""
        certificate = x509.load_pem_x509_certificate(self.file.read_bytes())
        return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def screen_key(gallery: Path) -> str:
    """It lasts until its file is deleted, and each gallery has its own."""
    secret = _kept("screen-key", lambda: secrets.token_bytes(32)).read_bytes()
    return hashlib.sha256(secret + os.fsencode(gallery.resolve())).hexdigest()[:32]


def own_certificate(host: str) -> Certificate:
    """Self-signed. It is kept until it is about to expire or a new `host` is asked for."""
    name = socket.gethostname() if host in ANY_ADDRESS else host
    key_file = _kept("key.pem", _new_key)
    file = key_file.with_name("certificate.pem")
    names = [_name(each) for each in (name, *_own_names())]
    with suppress(OSError, ValueError, LiveRecogError):
        old = x509.load_pem_x509_certificate(
            Certificate(file, key_file).checked().file.read_bytes()
        )
        covered = old.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if names[0] in covered and old.not_valid_after_utc > datetime.now(UTC) + _RENEW_WITH:
            return Certificate(file, key_file)
        names += covered
    file.unlink(missing_ok=True)
    _kept(file.name, lambda: _self_signed(key_file, list(dict.fromkeys(names))))
    return Certificate(file, key_file)


def _kept(name: str, make: Callable[[], bytes]) -> Path:
    path = data_folder() / "kiosk" / name
    if not path.exists():
        content = make()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), new_private_file(path) as file:
            file.write(content)
    return path


def _own_names() -> list[str]:
    machine = socket.gethostname()
    return [machine, f"{machine}.local", "localhost", *own_addresses()]


def own_addresses() -> list[str]:
    """IPv4, with those of connected networks first."""
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda named: named[0] not in up)
    return [each.address for _, own in interfaces for each in own if each.family == socket.AF_INET]


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.lower().encode("idna").decode())


def _new_key() -> bytes:
    return ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _self_signed(key_file: Path, names: list[x509.GeneralName]) -> bytes:
    try:
        key = serialization.load_pem_private_key(key_file.read_bytes(), None)
    except ValueError:
        raise LiveRecogError(f"{key_file} is damaged. Delete it, and a new one is made.") from None
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    subject, now = x509.Name.from_rfc4514_string("CN=live-recog kiosk"), datetime.now(UTC)
    builder = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + _VALID)
        .add_extension(x509.SubjectAlternativeName(names), False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
    )
    return builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
