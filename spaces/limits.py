"""The largest inputs that are accepted. Each is checked before the memory is allocated."""

from os import PathLike

from learnability.spaces.errors import LimitError

LIMITS = {
    "grammars": 2**20,
    "forms": 2**21,
    "grammar–form pairs": 2**27,
    "grammars × forms": 2**33,
    "bytes in a file": 2**31,
    "bytes of text": 2**28,  # a file that is read whole: a design, claims, a supergrammar, or a pipe
    "rows in a table": 2**27,
    "distinct cells in a column": 2**23,
    "columns": 2**14,
    "rows in a worksheet": 2**20,
    "characters in a cell": 2**15 - 1,
    "characters in a pattern": 10_000,
    "levels of nesting": 50,
    "automaton states": 2**17,
    "automaton transitions": 2**25,
    "words in a parsed form": 100,
    "parameters in a deduction": 250,
    "parser states": 100_000,
    "nodes in a feature structure": 500,
    "steps to pack parses": 2_000_000,
    "states of a deductive learner": 200_000,
    "states × kinds of input over all targets": 2**34,
    "states of a learner": 100_000,
    "states × kinds of input": 2**27,
    "characters in a learner's states": 2**26,
    "forms in a written design": 200_000,
    "rows in a report": 2**20,
    "lumped states": 2**11,
    "states solved in fractions": 2**11,
    "states of one component in fractions": 1200,
    "grammars for exact search": 2**16,
}


def within(
    what: str,
    size: int,
    remedy: str = "Use a smaller input.",
    file: str | PathLike[str] | None = None,
    line: int | None = None,
) -> None:
    """Refuse a size that is past the limit called `what`."""
    if size > LIMITS[what]:
        shown = f"{size:,}" if size < 10**18 else f"about 2^{size.bit_length() - 1}"
        raise LimitError(
            f"this needs {shown} {what}, and the limit is {LIMITS[what]:,}. {remedy}", file, line
        )
