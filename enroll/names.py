"""What counts as a name, and when two spellings are one person."""

import unicodedata

from cascades.errors import LiveRecogError

MAX_NAME_LENGTH = 80

# Control characters, lone surrogates, and the overrides that reverse the text around a name.
_FORBIDDEN_CATEGORIES = {"Cc", "Cs"}
_FORBIDDEN_DIRECTIONS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
# Zero-width space, byte-order mark and direction marks, which come along when text is pasted.
_INVISIBLE = dict.fromkeys([0x200B, 0xFEFF, 0x200E, 0x200F])


def tidy_name(typed: str) -> str:
    """The name as it is stored and shown: composed Unicode with single spaces."""
    name = unicodedata.normalize("NFC", " ".join(typed.translate(_INVISIBLE).split()))
    if all(unicodedata.category(letter) in ("Cf", "Zs") for letter in name):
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


def name_key(typed: str) -> str:
    """Equal for names that differ only in Unicode form, letter case or spacing."""
    folded = unicodedata.normalize("NFKC", tidy_name(typed)).casefold()
    return unicodedata.normalize("NFKC", folded)
