"""Cardinality constraints, against counting the true symbols of every assignment."""

from itertools import product

import pytest

from learnability.verify.smt.abbreviations import Abbreviations
from learnability.verify.smt.cardinality import (
    at_most_one,
    declare_exclusive,
    exactly_one,
    sequential_counter,
)
from learnability.verify.smt.queries import Solver
from learnability.verify.smt.terms import negated


@pytest.mark.parametrize("size", [0, 1, 2, 4])
def test_each_encoding_counts_rightly(size):
    symbols = [f"x{i}" for i in range(size)]
    free, exclusive = Solver().query("free"), Solver().query("exclusive")
    free.declare(*symbols)
    at_least = sequential_counter(free, "count", symbols, 3)
    some = declare_exclusive(Abbreviations(exclusive), symbols)
    for values in product([False, True], repeat=size):
        fixed = [symbol if value else negated(symbol) for symbol, value in zip(symbols, values, strict=True)]
        true = sum(values)
        assert (free.check(*fixed, at_most_one(symbols)) == "sat") == (true <= 1)
        assert (free.check(*fixed, exactly_one(symbols)) == "sat") == (true == 1)
        assert [free.check(*fixed, term) == "sat" for term in at_least] == [true >= n for n in range(4)]
        assert (exclusive.check(*fixed) == "sat") == (true <= 1)
        assert (exclusive.check(*fixed, some) == "sat") == (true == 1)
