"""Chapter 2: identification by enumeration."""

from learnability.verify.theorems import Grammar, Model, Statement, Truth, provided, theorem


@theorem
def subsets_first_succeeds(s: Model, t: Grammar) -> Statement:
    first = s.every(lambda g: s.proper_subset(t, g).implies(s.earlier(t, g)))
    return provided(before_its_supersets=first).then(s.enumerates(t))


@theorem
def enumerate_learns_every_space(s: Model, t: Grammar) -> Truth:
    return s.enumerates(t, smaller_first=True)
