"""Which servers' certificates are believed."""

import ssl

import certifi


def tls_context() -> ssl.SSLContext:
    """The system's authorities and Mozilla's, since python.org's Python for macOS has none."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
