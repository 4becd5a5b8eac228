"""Small random symbolic spaces, each with a plain Python reading of the same formulas."""

from itertools import product

from hypothesis import strategies as st

from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import Space
from learnability.spaces.symbolic import SymbolicSpace, all_of, any_of, at_least, when
from learnability.spaces.symbolic.space import spell


def domains(prefix):
    sizes = st.lists(st.sampled_from([2, 2, 2, 3]), min_size=1, max_size=3)
    return sizes.map(lambda s: {f"{prefix}{i}": list("012"[:size]) for i, size in enumerate(s)})


def formulas(names):
    """Nested tuples over comparisons of these parameters and features."""
    valued = st.sampled_from([("is", name, value) for name, values in names.items() for value in values])
    paired = st.tuples(st.just("same"), st.sampled_from(list(names)), st.sampled_from(list(names)))
    operators = st.sampled_from(["and", "or", "or", "xor", "implies"])
    return st.recursive(
        valued | paired,
        lambda f: st.tuples(operators, f, f) | st.tuples(st.sampled_from(["if", "two"]), f, f, f),
        max_leaves=6,
    )


def as_term(formula, env):
    operator, *parts = formula
    if operator in ("is", "same"):
        return env[parts[0]] == (parts[1] if operator == "is" else env[parts[1]])
    terms = [as_term(part, env) for part in parts]
    return {
        "and": lambda: all_of(terms),
        "or": lambda: terms[0] | terms[1],
        "xor": lambda: terms[0] != terms[1],
        "implies": lambda: ~terms[0] | terms[1],
        "if": lambda: when(*terms),
        "two": lambda: at_least(2, terms),
    }[operator]()


def as_bool(formula, env):
    operator, *parts = formula
    if operator in ("is", "same"):
        return env[parts[0]] == (parts[1] if operator == "is" else env[parts[1]])
    a, b, *c = (as_bool(part, env) for part in parts)
    return {
        "and": a and b,
        "or": a or b,
        "xor": a != b,
        "implies": b or not a,
        "two": a + b + sum(c) > 1,
    }.get(operator, b if a else any(c))


def every(names):
    return [dict(zip(names, values, strict=True)) for values in product(*names.values())]


@st.composite
def rule_spaces(draw):
    """(symbolic, reference). Formulas give structure; tables give traps, subsets and equivalents."""
    parameters = draw(domains("p"))
    grammars = every(parameters)
    illegal = draw(st.lists(st.sampled_from(grammars), max_size=len(grammars) // 2))
    legal = [g for g in grammars if g not in illegal]
    if draw(st.booleans()):
        features = draw(domains("f"))
        formula = draw(formulas(parameters | features))
        languages = [[f for f in every(features) if as_bool(formula, g | f)] for g in legal]
    else:
        features, formula = {"f0": list("012"), "f1": list("01")}, None
        languages = [draw(st.lists(st.sampled_from(every(features)), min_size=1, max_size=4)) for _ in legal]
    listed = [(g, language or every(features)[:1]) for g, language in zip(legal, languages, strict=True)]
    extra = [
        g | f
        for (g, forms), own in zip(listed, languages, strict=True)
        for f in forms
        if not (formula and own)
    ]
    measure = draw(
        st.none() | st.lists(formulas(parameters | {f"t{p}": v for p, v in parameters.items()}), max_size=3)
    )
    hint = draw(st.none() | st.sampled_from(every(features)).map(lambda f: dict(list(f.items())[:2])))

    def one_of(rows, env):
        return any_of(all_of(env[name] == value for name, value in row.items()) for row in rows)

    symbolic = SymbolicSpace(
        parameters,
        features,
        lambda g, f: one_of(extra, {**g, **f}) | (as_term(formula, {**g, **f}) if formula else False),
        legal=lambda g: ~one_of(illegal, g),
        measure=(
            measure and (lambda t, g: [as_term(m, {**g, **{f"t{p}": t[p] for p in t}}) for m in measure])
        )
        or None,
        hints=hint and (lambda *_: [hint]),
    )
    reference = Space.from_rule(
        parameters, lambda g: map(spell, listed[legal.index(g)][1]), legal=lambda g: g in legal
    )
    return symbolic, reference


def selections(space):
    """None, or alternatives that some legal grammar meets."""
    grammars = st.sampled_from([space.grammar(g) for g in range(len(space))])
    some = st.builds(lambda g, size: dict(list(g.items())[:size]), grammars, st.integers(1, 3))
    return st.none() | st.lists(some, min_size=1, max_size=2)


@st.composite
def designs(draw, space, compete=True):
    """A design that uses every construct but Python cues. Its tokens occur in the listed space."""
    tokens = st.sampled_from(sorted({token for form in space.forms for token in form.split()}))
    patterns = st.builds(
        str.format, st.sampled_from([".* {} .*", "{} .*", ".* !{}", "({} | {})+ .?"]), tokens, tokens
    )
    features = tokens.map(lambda token: {"features": dict([token.split("=")])})
    simple = patterns | features
    cues = simple | st.lists(simple, min_size=2, max_size=2) | simple.map(lambda cue: {"not": cue})
    pairs = st.builds(lambda t, both: {"same": [f"!{t}"], "different": [], "both": both}, tokens, simple)
    options = {
        p: st.lists(st.sampled_from(vs), min_size=1, max_size=max(1, len(vs) - 1))
        for p, vs in space.parameters.items()
    }
    regions = st.lists(st.sampled_from(list(options)), min_size=1, max_size=2).flatmap(
        lambda names: st.fixed_dictionaries({p: options[p] for p in names})
    )
    effects = st.one_of(
        *[regions.map(lambda r: {"set": r})] * 2, regions.map(lambda r: {"rule_out": r}), st.just({})
    )
    steps = []
    for _ in range(draw(st.integers(1, 4))):
        watched = draw(
            st.lists(cues | st.just(".* meta .*"), max_size=2) | st.lists(pairs, min_size=1, max_size=1)
        )
        counted = not any(isinstance(cue, dict) and "same" in cue for cue in watched)
        at_least = draw(st.sampled_from([1, 1, 3])) if counted else 1
        kinds = st.sampled_from(["seen", "seen", "unseen"])
        branches = [Branch(**{draw(kinds): cue}, at_least=at_least, **draw(effects)) for cue in watched]
        if not branches or draw(st.booleans()):
            branches.append(Branch(otherwise=True, **draw(effects)))
        steps.append(Step(branches=branches, when=draw(st.just({}) | regions) if steps else {}))
    if compete and draw(st.booleans()):
        steps.append(Step(compete=True))
    meta = [{"when": draw(regions), "pattern": draw(tokens)}, {"pattern": draw(tokens)}][
        : draw(st.integers(1, 2))
    ]
    return Design(steps, meta={"meta": meta}, wait=20)
