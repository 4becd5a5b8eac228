"""Long lists in a result's text, which show their first items and say how many are left out."""

from collections.abc import Sequence


def and_more(total: int, shown: int, ending: str = "; --json lists them") -> list[str]:
    """The line that follows the first `shown` of `total` items, or no line if none is left out.

    >>> and_more(1500, 12), and_more(3, 12)
    (['… and 1,488 more; --json lists them'], [])
    """
    if total <= shown:
        return []
    return [f"… and {total - shown:,} more{ending}"]


def listing(title: str, items: Sequence[str], most: int) -> str:
    """A title with at most `most` items indented below it.

    >>> print(listing("Forms:", ["S V", "S V O", "Adv S V"], 2))
    Forms:
      S V
      S V O
      … and 1 more; --json lists them
    """
    return "\n  ".join([title, *items[:most], *and_more(len(items), most)])
