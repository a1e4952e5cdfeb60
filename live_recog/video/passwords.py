"""Keeping the passwords in URLs out of messages."""

import re

# One slash too, because a URL that was taken for a path loses its second.
_URL = re.compile(r"\b([a-z][a-z0-9+]+):/{1,2}(\S+)", re.IGNORECASE)
# What is left of a login when the URL was mistyped: no scheme, or a space in the password.
_BARE_LOGIN = re.compile(r"[^\s:/\\]+:[^\s\\]+@(?=\S)|(?:pwd|pass\w*|token)=\S*", re.IGNORECASE)
_SPACED_LOGIN = re.compile(r"\b(?:rtsps?|https?|mqtts?):/[^@]*@", re.IGNORECASE)


def without_secrets(text: str) -> str:
    """Each URL cut down to its scheme and host. Cameras take passwords in paths and queries too."""

    def shorten(url: re.Match[str]) -> str:
        authority, rest = re.split(r"(?=[/?#])|$", url[2], maxsplit=1)
        # An @ further on means that a password held a slash, and no part is safe to show.
        return f"{url[1]}://{'...' if '@' in rest else authority.rpartition('@')[2]}"

    text = _SPACED_LOGIN.sub(lambda login: login[0].replace(" ", "%20"), text)
    return _BARE_LOGIN.sub("", _URL.sub(shorten, text))
