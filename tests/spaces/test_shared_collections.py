"""A space's rule may not let one grammar's forms depend on what it did for another."""

import random
from itertools import count, permutations

import pytest

from learnability.spaces import Space
from learnability.spaces.errors import InputError

PARAMETERS = {"drop": ["no", "yes"], "v2": ["no", "yes"]}


def languages(rule):
    space = Space.from_rule(PARAMETERS, rule)
    return [set(space.language(g)) for g in range(len(space))]


def adds(forms, g):
    forms |= {"V"} if g["drop"] == "yes" else set()
    forms |= {"O V S"} if g["v2"] == "yes" else set()
    return forms


def removes(forms, g):
    if g["v2"] == "yes" and "S V" in forms:
        forms.remove("S V")
    return [*forms, g["drop"]]


def replaces(forms, g):
    if g["v2"] == "yes":
        forms[0] = "V S"
    return [*forms, g["drop"]]


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(("change", "kind"), [(adds, set), (removes, set), (removes, list), (replaces, list)])
def test_a_rule_may_change_only_a_copy(change, kind, is_nested):
    base = kind(["S V", "S V O"])
    expected = [
        set(change(base.copy(), {"drop": drop, "v2": v2})) for drop in ("no", "yes") for v2 in ("no", "yes")
    ]
    assert languages(lambda g: change(base.copy(), g)) == expected
    table = {"base": base}
    with pytest.raises(InputError, match="one grammar's forms depend on another's"):
        languages((lambda g: change(table["base"], g)) if is_nested else (lambda g: change(base, g)))


def test_a_rule_may_keep_a_cache_a_log_or_a_numbering():
    cache, log, seen, numbers = {"": []}, ["start"], set(), {}

    def rule(g):
        key = g["drop"] + g["v2"]
        log.append(key)
        seen.add(key)
        return cache.setdefault(key, [f"w{numbers.setdefault(key, len(numbers))}"])

    assert languages(rule) == [{"w0"}, {"w1"}, {"w2"}, {"w3"}]
    assert len(seen) == 4


def test_a_rule_may_use_up_a_list_or_shuffle_one():
    queue, words, rng = [["a"], ["b"], ["c"], ["d"]], list("abcdefgh"), random.Random(0)

    def shuffling(g):
        rng.shuffle(words)
        return words[:3]

    assert languages(lambda g: queue.pop(0)) == [{"a"}, {"b"}, {"c"}, {"d"}]
    assert list(map(len, languages(shuffling))) == [3] * 4


def test_a_rule_may_take_from_an_iterator_but_not_use_it_up_for_one_grammar():
    def scrambling(orders):
        return lambda g: ["S V O", *(map(" ".join, orders) if g["v2"] == "yes" else [])]

    numbers, queue = count(), iter([["a", "b"], ["b"], ["c"], ["d"]])
    assert languages(lambda g: [f"w{next(numbers)}"]) == [{"w0"}, {"w1"}, {"w2"}, {"w3"}]
    assert languages(lambda g: next(queue)) == [{"a", "b"}, {"b"}, {"c"}, {"d"}]
    assert list(map(len, languages(scrambling(list(permutations("SVO")))))) == [1, 6, 1, 6]
    with pytest.raises(InputError, match="used up an iterator"):
        languages(scrambling(permutations("SVO")))
