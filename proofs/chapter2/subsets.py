"""Whether the spaces of the thesis have proper subsets, as the end of Chapter 2 denies."""

from learnability.verify.commands.describe import describe


def subsets(spaces: list[str]) -> dict[str, object]:
    """For each space, the number of languages, and of pairs in which one is a proper subset of the other."""
    found = [describe(space) for space in spaces]
    return {
        "languages": [one.languages for one in found],
        "proper_subset_pairs": [one.proper_subset_pairs for one in found],
    }
