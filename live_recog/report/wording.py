"""Counts and names as they stand in a sentence."""


def counted(number: int, noun: str) -> str:
    """Such as "1 person" or "1,200 faces"."""
    plural = f"{noun}s".replace("persons", "people")
    return f"{number:,} {noun if number == 1 else plural}"


def part_of(part: int, whole: int, noun: str) -> str:
    """Such as "15 of 16 faces". Out of one it is "the one face" or "no face"."""
    if whole == 1:
        return f"{'the one' if part else 'no'} {noun}"
    return f"{part:,} of {counted(whole, noun)}"


def percent(share: float) -> str:
    """Whole percents, except that nearly all is never 100% and nearly none is never 0%."""
    text = f"{share:.0%}"
    is_exact = round(share, 6) in (0, 1)  # sums of float32 shares are a little off
    return text if is_exact else {"100%": "over 99%", "0%": "under 1%"}.get(text, text)


def isolated(name: str) -> str:
    """Between Unicode isolates, so that a right-to-left name does not reorder its sentence."""
    return name if name.isascii() else f"\u2068{name}\u2069"


def joined(*sentences: str) -> str:
    """Empty ones are left out."""
    return " ".join(filter(None, sentences))
