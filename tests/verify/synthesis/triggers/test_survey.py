import random
import tomllib
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from reference.triggers import Reference
from support import SHARED, needs_shared, run, run_json, unfolded

from learnability.learners.designs import Branch, Design, Step
from learnability.spaces import Space, from_patterns, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.gaps import with_gaps
from learnability.spaces.patterns import parse
from learnability.verify import prove, triggers

FORMS = [" ".join(tokens) for length in (1, 2, 3) for tokens in product(["a", "b[+F]"], repeat=length)]
DROP = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])


def random_space(seed):
    """A space with illegal combinations, equivalents, subsets and, for some seeds, weights or gaps."""
    rng = random.Random(seed)
    parameters = {name: list("012")[: rng.choice([2, 2, 3])] for name in "pqrs"[: rng.randint(1, 4)]}
    settings = list(product(*parameters.values()))
    forms, languages = rng.sample(FORMS, rng.randint(3, len(FORMS))), {}
    # Each form needs a few values, so that languages depend on the parameters in an orderly way.
    rules = [(form, rng.choice(settings), rng.choices(range(len(parameters)), k=2)) for form in forms * 2]
    for setting in rng.sample(settings, rng.randint(len(settings) // 2 + 1, len(settings))):
        language = {form for form, model, places in rules if all(setting[p] == model[p] for p in places)}
        language |= set(rng.sample(forms, seed % 2))
        languages[setting] = [
            (form, rng.randint(1, 9) if seed % 3 else 1) for form in ["c", *sorted(language)]
        ]
    space = Space.from_rule(
        parameters, lambda g: languages[tuple(g.values())], legal=lambda g: tuple(g.values()) in languages
    )
    return with_gaps(space, ". .") if seed % 5 == 0 and any(f.count(" ") == 1 for f in space.forms) else space


def earlier_than(found, parameter):
    order = [step.parameter for step in found.order]
    return order[: order.index(parameter)] if parameter in order else order


@pytest.mark.parametrize("seed", range(80))
def test_counts_conditions_rarity_and_defaults_follow_their_definitions(seed):
    space = random_space(seed)
    target = {"p": space.grammar(0)["p"]} if seed % 4 == 0 else None
    found, expected = triggers(space, target=target, cues=0), Reference(space)
    for each in found.values:
        p, others = each.parameter, [q for q in space.parameters if q != each.parameter]
        chosen = set(expected.having(target or {})) & set(expected.having({p: each.value}))
        needing = [g for g in chosen if expected.needs(g, p)]
        sizes = Counter()
        for g in needing:
            before = expected.fewest(g, p, earlier_than(found, p))
            sizes[(True, before) if before is not None else (False, expected.fewest(g, p, others))] += 1
        assert (each.needed, each.triggered) == (len(needing), sizes[True, 0])
        assert each.default == sizes.pop((False, None), 0) == each.needed - each.triggered - each.conditioned
        assert sizes == Counter((x.earlier, len(x.when)) for x in each.groups for _ in range(x.grammars))
        for group in each.groups:
            worst = space.index(group.rarest_in)
            own = expected.triggers(worst, p, group.when)
            assert worst in needing and worst in expected.having(group.when) and group.example in own
            assert group.rarest == pytest.approx(expected.share(worst, own)) and group.smallest
            if not group.when:
                shares = [expected.share(g, expected.triggers(g, p)) for g in needing]
                assert group.rarest == pytest.approx(min(filter(None, shares)))
        assert bool(each.forced_by) == bool(each.default)
        if pair := each.forced_by:
            subset, supersets = space.index(pair.subset), [space.index(g) for g in pair.supersets]
            assert subset in needing and all(g[p] != each.value for g in pair.supersets)
            assert all({**g, p: each.value} == pair.subset for g in pair.supersets)
            assert set(expected.weights[subset]) <= set().union(*(expected.languages[g] for g in supersets))
            assert (
                pair.form is None
                or pair.form in expected.languages[supersets[0]] - expected.languages[subset]
            )


def design_from_order(space, found):
    """A step for each parameter and cell, which waits for any trigger there, or takes the default."""
    expected, steps = Reference(space), []
    for step in found.order:
        for cell in {tuple((p, grammar[p]) for p in step.given) for grammar in expected.grammars}:
            branches = []
            for value in space.parameters[step.parameter]:
                rivals, setting = (
                    expected.rival_forms(step.parameter, value, dict(cell)),
                    {step.parameter: value},
                )
                branches.append(Branch(seen=lambda form, rivals=rivals: form not in rivals, set=setting))
                if dict(cell) in step.defaults.get(value, []):
                    branches.append(Branch(otherwise=True, set=setting))
            steps.append(Step(f"step {len(steps)}", branches, when=dict(cell)))
    return Design(steps)


def test_an_order_makes_a_design_that_is_proved_and_none_is_missed_without_equivalents():
    tried = Counter()
    for seed in range(120):
        space = random_space(seed)
        target = {"p": space.grammar(0)["p"]} if seed % 4 == 0 else None
        found, expected = triggers(space, target=target, cues=0), Reference(space)
        distinct = len(space.language_grammar) == len(space)
        tried[bool(found.blocked), distinct] += 1
        if not found.blocked:
            assert prove(space, design=design_from_order(space, found), target=target, jobs=1), seed
        elif distinct and not target:
            assert not any(map(expected.orderable, permutations(space.parameters))), seed
        order = [step.parameter for step in found.order]
        for blocked in found.blocked:
            assert len({tuple(grammar[p] for p in order) for grammar in blocked.grammars}) == 1
            assert len({grammar[blocked.parameter] for grammar in blocked.grammars}) > 1
            assert not any(
                expected.triggers(space.index(g), blocked.parameter, order) for g in blocked.grammars
            )
    assert len(tried) == 4 and min(tried.values()) >= 3


def pasted(found):
    """The classes and the steps that the text prints, read back as TOML."""
    text = str(found)
    classes = text[text.index("[classes]") :].partition("\n\n")[0] if found.classes else ""
    lines = []
    for line in text.splitlines():
        if line.startswith(" " * 6):
            lines.append(line)
        elif line.startswith("  ") and not line.startswith("   "):
            lines.append("[[step]]")
    steps = [step for step in tomllib.loads("\n".join(lines))["step"] if step]
    return tomllib.loads(classes).get("classes", {}), steps


def check_cues(space, found):
    """Hold each printed cue against every form of a listed space, by the matcher that designs use."""
    classes, steps = pasted(found)
    groups = [(each, x) for each in found.values for x in each.groups if x.cues and not x.implied]
    assert len(steps) == len(groups)
    for step, (each, group) in zip(steps, groups, strict=True):
        assert step.get("when", {}) == group.when
        assert step["branch"] == [{"seen": cue, "set": {each.parameter: each.value}} for cue in group.cues]
        (stage,) = Design([Step("pasted", [Branch(**branch) for branch in step["branch"]])], classes).on(
            space
        )
        matched = np.logical_or.reduce([rule.cue.mask(space) for rule in stage.cases[0].rules])
        generating = space.generators(np.unique(space.form_class[matched])).any(axis=0)
        cell, own = space.having(group.when), space.having({each.parameter: each.value})
        assert not (generating & cell & ~own).any()
        yield group, int((space.speakers(matched) & cell).sum())


@pytest.mark.parametrize(
    "space",
    [*map(random_space, range(30)), "six-parameter", "stress-backward:syllables=5", "colag"],
    ids=repr,
)
def test_printed_cues_paste_and_match_only_triggers(space):
    space = load_space(space)
    for group, speakers in check_cues(space, triggers(space, everything=True)):
        assert speakers >= group.served if group.when else speakers == group.served
        assert group.served == group.grammars or len(group.cues) == 8


def test_an_infinite_space_has_the_counts_of_long_words_and_cues_that_hold_of_longer_ones():
    infinite = load_space("stress-backward:syllables=any")
    found, long = triggers(infinite, everything=True), infinite.up_to(infinite.settled_length)
    counts = [
        [(each.needed, each.triggered, each.default) for each in result.values]
        for result in (found, triggers(long, cues=0))
    ]
    assert counts[0] == counts[1] and {each.rarest for each in found.values} == {None}
    assert "Give a length" in unfolded(found) and list(check_cues(long, found))


def test_a_cue_that_only_a_very_long_form_refutes_is_not_offered():
    languages = {"no": ["a+", "a{30} b"], "yes": ["a+", "a{1,3} b"]}
    space = from_patterns({"short": ["no", "yes"]}, lambda g: languages[g["short"]])
    found = triggers(space)
    branches = [Branch(seen=c, set={"short": x.value}) for x in found.values for c in x.groups[0].cues]
    assert prove(space, design=Design([Step("short", branches)], found.classes)).verdict == "proved"
    (group,) = triggers(space, unheard=".{20,}").values[1].groups
    cues = [[cue] if isinstance(cue, str) else cue for cue in group.cues]
    assert cues and not any(all(parse(text).matches("a " * 30 + "b") for text in cue) for cue in cues)


@needs_shared
def test_colag_agrees_with_the_labs_relevance_strings():
    space, lab = load_space("colag"), SHARED / "colag"
    strings = dict(map(str.split, (lab / "irrelevance-output.txt").read_text().splitlines()))
    letters = np.empty((len(space.classes), len(space.parameters)), "U1")
    for number, *words in map(str.split, (lab / "COLAG_2011_sents.txt").read_text().splitlines()):
        letters[space.class_of(" ".join(words))] = list(strings[number])
    sizes = space.generates() * space.class_size
    for each in triggers(space, cues=0).values:
        column = letters[:, list(space.parameters).index(each.parameter)]
        shares = sizes[:, column == each.value].sum(axis=1) / sizes.sum(axis=1)
        plain = [group.rarest for group in each.groups if not group.when]
        assert each.triggered == np.count_nonzero(shares)
        assert plain == pytest.approx(sorted(shares[shares > 0])[:1])


def test_the_command_gives_json_tables_and_a_page(tmp_path):
    values = run_json("triggers", "six-parameter", "--target", "v2=no")["values"]
    assert [(v["value"], v["needed"] > 0) for v in values if v["parameter"] == "v2"] == [
        ("no", True),
        ("yes", False),
    ]
    assert all(v["triggered"] <= v["needed"] for v in values)
    files = {"--table": "values.csv", "--html": "page.html", "--figure": "figure.svg"}
    result = run("triggers", "six-parameter", *(x for o, name in files.items() for x in (o, tmp_path / name)))
    assert result.exit_code == 0 and all((tmp_path / name).stat().st_size for name in files.values())
    assert list(triggers(DROP).to_frame()["default"]) == [1, 0]


def test_a_corpus_changes_rarity_and_gaps_take_triggers_away():
    assert triggers(DROP, weights={"S V": 9, "V": 1}).values[1].rarest == pytest.approx(0.1)
    found = triggers(DROP, unheard="V")
    assert [each.default for each in found.values] == [1, 1] and found.blocked[0].parameter == "drop"
    assert "No parameter can be set first" in unfolded(found)


def test_a_budget_that_runs_out_changes_no_count_and_says_so():
    full, short = (triggers("six-parameter", budget=budget) for budget in (20, 1e-9))
    assert short.tables()[0].flat()["conditioned"] == full.tables()[0].flat()["conditioned"]
    assert short.order == full.order and not full.notes and len(short.notes) == 2


@pytest.mark.parametrize("options", [{"cues": -1}, {"budget": 0}, {"target": "drop=maybe"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        triggers(DROP, **options)
