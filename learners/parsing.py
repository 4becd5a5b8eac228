"""The deductive learners that work from a superparser's output (sections 6.1 and 6.2)."""

from learnability.learners.deductive import Deductive


def upfs(
    *, inconsistent: bool = False, stalled: str | None = None, wait: int | None = None, threshold: int = 1
) -> Deductive:
    """Fodor's learner: adopt the values of a form's one parse with the full supergrammar."""
    return Deductive("upfs", True, inconsistent, stalled, wait, threshold)


def unique_parse(
    *, inconsistent: bool = False, stalled: str | None = None, wait: int | None = None, threshold: int = 1
) -> Deductive:
    """Adopt the values of a form's one parse with the values that are still open."""
    return Deductive("unique-parse", True, inconsistent, stalled, wait, threshold)
