"""The largest inputs that are accepted. Each is checked before the memory is allocated."""

from learnability.spaces.errors import LimitError

LIMITS = {
    "grammars": 2**20,
    "forms": 2**21,
    "grammar–form pairs": 2**27,
    "grammars × forms": 2**33,
    "bytes in a file": 2**31,
    "characters in a pattern": 10_000,
    "levels of nesting": 50,
}


def within(what: str, size: int, remedy: str = "Use a smaller input.") -> None:
    """Refuse a size that is past the limit called `what`."""
    if size > LIMITS[what]:
        shown = f"{size:,}" if size < 10**18 else f"about 2^{size.bit_length() - 1}"
        raise LimitError(f"this needs {shown} {what}, and the limit is {LIMITS[what]:,}. {remedy}")
