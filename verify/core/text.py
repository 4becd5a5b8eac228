"""Tables and counts in the text of a result."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[object]], headers: Sequence[str] = (), style: str = "simple") -> str:
    """Rows as aligned text. Cells are shown as they are: `01` stays `01`."""
    from tabulate import tabulate

    return tabulate(rows, headers, tablefmt=style, disable_numparse=True)


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> count(1, "form"), count(2016, "local maximum", "local maxima")
    ('1 form', '2,016 local maxima')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
