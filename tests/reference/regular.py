"""Random spaces of patterns, and the same spaces listed by trying every string up to a length."""

from itertools import product

from hypothesis import assume
from hypothesis import strategies as st

from learnability.spaces import Space, from_patterns
from learnability.spaces.patterns import parse

TOKENS = ["a", "b"]
PARAMETERS = {"p": ["0", "1"], "q": ["0", "1"]}
LONG = 9

patterns = st.recursive(
    st.sampled_from([*TOKENS, ".", "!a"]),
    lambda part: st.one_of(
        st.builds("{} {}".format, part, part),
        st.builds("({} | {})".format, part, part),
        st.builds("({}){}".format, part, st.sampled_from(["*", "+", "?", "{2}"])),
    ),
    max_leaves=4,
)
STRINGS = [" ".join(word) for n in range(1, LONG + 1) for word in product(TOKENS, repeat=n)]


@st.composite
def regular_and_listed(draw):
    """A space with an infinite language, and its forms up to `LONG` tokens, which show all its classes."""
    pool = [*draw(st.lists(patterns, min_size=2, max_size=4)), f"({draw(patterns)})+ {draw(patterns)}"]
    chosen = {
        values: draw(st.lists(st.sampled_from(pool), min_size=1, max_size=2))
        for values in product("01", repeat=2)
    }
    chosen["1", "1"].append(pool[-1])
    matched = {text: list(filter(parse(text).matches, STRINGS)) for text in pool}
    regular = from_patterns(PARAMETERS, lambda g: chosen[g["p"], g["q"]], tokens=TOKENS)
    assume(regular.settled_length <= LONG - 3)
    listed = Space.from_rule(
        PARAMETERS, lambda g: [f for text in chosen[g["p"], g["q"]] for f in matched[text]]
    )
    return regular, listed
