"""Three artificial families of spaces, each with `n` binary parameters `p1`, `p2` and so on."""

import numpy as np

from learnability.spaces.bits import Indices
from learnability.spaces.errors import InputError, LimitError
from learnability.spaces.grammars import Grammar
from learnability.spaces.symbolic import Choices, SymbolicSpace, Term, all_of, any_of

BITS = ("0", "1")
MAX_PARAMETERS = 1000


def numbered(prefix: str, n: int, least: int = 1) -> list[str]:
    """The names of the `n` parameters of a family."""
    if n < least:
        raise InputError(f"this family needs n to be at least {least}, not {n}.")
    if n > MAX_PARAMETERS:
        raise LimitError(
            f"this needs {n:,} parameters, and the limit is {MAX_PARAMETERS:,}. Use a smaller n."
        )
    return [f"{prefix}{i}" for i in range(1, n + 1)]


def _bits(grammar: Grammar) -> Indices:
    """A grammar's values, as the numbers 0 and 1."""
    return np.array([int(value) for value in grammar.values()], np.int8)


def clark(*, n: int = 3) -> SymbolicSpace:
    """Clark's space (section 5.4): a form shows the values of any of the parameters, and hides the rest."""
    names = numbered("p", n)

    def rule(grammar: Choices, form: Choices) -> Term:
        return all_of((form[p] == "?") | (form[p] == grammar[p]) for p in names)

    def sampler(grammar: Grammar, size: int, rng: np.random.Generator) -> Indices:
        return np.where(rng.integers(2, size=(size, n), dtype=np.bool_), _bits(grammar), 2)

    features = dict.fromkeys(names, (*BITS, "?"))
    return SymbolicSpace(dict.fromkeys(names, BITS), features, rule, sampler=sampler, name=f"clark:n={n}")


def all_but_self(*, n: int = 3) -> SymbolicSpace:
    """Example (6.1.1): each grammar generates the name of every grammar but itself."""
    parameters = dict.fromkeys(numbered("p", n), BITS)

    def rule(grammar: Choices, form: Choices) -> Term:
        return any_of(form[p] != grammar[p] for p in parameters)

    def sampler(grammar: Grammar, size: int, rng: np.random.Generator) -> Indices:
        """Draw where the first difference is, and then whatever follows it."""
        share = 0.5 ** np.arange(n)
        first, at = rng.choice(n, (size, 1), p=share / share.sum()), np.arange(n)
        differs = (at == first) | ((at > first) & rng.integers(2, size=(size, n), dtype=np.bool_))
        return np.asarray(_bits(grammar) ^ differs)

    return SymbolicSpace(parameters, parameters, rule, sampler=sampler, name=f"all-but-self:n={n}")


def clauses(*, n: int = 3) -> SymbolicSpace:
    """For footnote 45: a form says "parameter i is a, or parameter j is b", so none fixes a parameter."""
    names = numbered("p", n, least=2)

    def rule(grammar: Choices, form: Choices) -> Term:
        literals = [(form["i"], form["a"]), (form["j"], form["b"])]
        satisfied = any_of((i == p) & (grammar[p] == a) for i, a in literals for p in names)
        return (form["i"] < form["j"]) & satisfied

    def sampler(grammar: Grammar, size: int, rng: np.random.Generator) -> Indices:
        """Draw two parameters, and which half of the clause is false, if either is."""
        one, false = rng.integers(n, size=size), rng.integers(3, size=size)
        i, j = np.sort([one, (one + rng.integers(1, n, size)) % n], axis=0)
        return np.stack([i, _bits(grammar)[i] ^ (false == 1), j, _bits(grammar)[j] ^ (false == 2)], axis=1)

    features = {"i": names, "a": BITS, "j": names, "b": BITS}
    return SymbolicSpace(dict.fromkeys(names, BITS), features, rule, sampler=sampler, name=f"clauses:n={n}")
