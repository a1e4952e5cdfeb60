"""What counts as a name, and when two spellings are one person."""

import re
import unicodedata

from cascades.errors import LiveRecogError

MAX_NAME_LENGTH = 80

# Control characters, lone surrogates, and the overrides that reverse the text around a name.
_FORBIDDEN_CATEGORIES = {"Cc", "Cs"}
_FORBIDDEN_DIRECTIONS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
# Unicode's default-ignorable code points, which draw nothing, and the blank Braille cell.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2060-\u2065"
    "\u206a-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Joiners, variation selectors and tags among them shape the letters around them, so they are shown.
_SHAPING = re.compile("[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e01ef]")


def tidy_name(typed: str) -> str:
    """The name as it is stored and shown: composed Unicode with single spaces."""
    visible = _INVISIBLE.sub(lambda found: found[0] * bool(_SHAPING.match(found[0])), typed)
    name = unicodedata.normalize("NFC", " ".join(visible.split()))
    if all(unicodedata.category(letter) == "Cf" for letter in folded(name).replace(" ", "")):
        raise LiveRecogError("The name is empty. Type at least one letter.")
    if len(name) > MAX_NAME_LENGTH:
        raise LiveRecogError(f"The name is too long. Use at most {MAX_NAME_LENGTH} characters.")
    for letter in name:
        if (
            unicodedata.category(letter) in _FORBIDDEN_CATEGORIES
            or unicodedata.bidirectional(letter) in _FORBIDDEN_DIRECTIONS
        ):
            raise LiveRecogError(
                f"The name holds the control character U+{ord(letter):04X}. Type it again without."
            )
    return name


def with_id(name: str, roster_id: str) -> str:
    """The name under which one of several namesakes is stored."""
    suffix = f" ({roster_id})"
    return name[: MAX_NAME_LENGTH - len(suffix)].rstrip() + suffix


def loosely(name: str) -> str:
    """For searching: a key with no accents or punctuation either, and its words in order."""
    letters = unicodedata.normalize("NFKD", folded(name))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(sorted(re.sub(r"[-_,.]", " ", bare).split()))


def name_key(typed: str) -> str:
    """Equal for names that differ only in Unicode form, letter case, spacing or what is unseen."""
    return folded(tidy_name(typed))


def folded(name: str) -> str:
    """The key of a name that needs no checking, because it is stored already."""
    letters = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name)).casefold()
    return " ".join(unicodedata.normalize("NFKC", letters).split())
