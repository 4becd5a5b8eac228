from fractions import Fraction
from math import ceil, exp, log, log1p

import numpy as np
import pytest
from hypothesis import given, settings
from reference.search import cases
from support import run, run_json

from learnability.spaces import Space
from learnability.spaces.catalog import load_space
from learnability.verify import markov
from learnability.verify.strategies import spaces

ONE = ("gibson-wexler", "--learner", "tla", "--target", "spec=first,comp=final,v2=no")


@settings(max_examples=45)
@given(cases(epsilons=("0", "1/3")))
def test_curves_quantiles_and_noise_match_the_reference(case):
    space, options = case.space, {"accept_supersets": case.accept_supersets, "jobs": 1}
    clean = markov(space, case.learner, inputs=50, curve=True, quantile=0.613, **options).targets
    noisy = markov(space, case.learner, inputs=20, noise=0.25, **options).targets
    for target in case.grammars:
        curve, quantile = case.on_goal(target, 50), clean[target].quantile
        assert [chance for _, chance in clean[target].curve] == pytest.approx(curve)
        assert (quantile == "never") == (case.mean(case.success(target)) < 0.613)
        if curve[-1] >= 0.613:
            assert quantile == next(n for n, chance in enumerate(curve) if chance >= 0.613)
        chances = case.chances(target)
        if foreign := set(space.forms) - chances.keys():
            chances = {f: c * 3 / 4 for f, c in chances.items()} | dict.fromkeys(
                foreign, Fraction(1, 4 * len(foreign))
            )
        assert noisy[target].on_goal == pytest.approx(case.on_goal(target, 20, chances)[-1])


@settings(max_examples=45)
@given(cases())
def test_maxima_and_bias_match_the_reference(case):
    space = case.space
    found = markov(
        space,
        case.learner,
        accept_supersets=case.accept_supersets,
        maxima=True,
        bias=True,
        exact=True,
        jobs=1,
    )
    for target, figures in enumerate(found.targets):
        rows, entered = case.rows(target), set(case.grammars) - case.maxima(target)
        while more := {h for g in entered for h, chance in rows[g].items() if chance} - entered:
            entered |= more
        errors = [
            sum(c for f, c in case.chances(target).items() if f not in space.language(g))
            for g in case.grammars
        ]
        assert [
            (space.index(m.grammar), m.attracting, m.absorbing, m.error_rate) for m in figures.maxima
        ] == [(g, g in entered, not any(rows[g].values()), errors[g]) for g in sorted(case.maxima(target))]
        distance = (space.settings != space.settings[target]).sum(axis=1)
        for row in figures.bias:
            here = np.flatnonzero(distance == row.distance)
            for direction, chance in [(-1, row.forward), (0, row.sideways), (1, row.backward)]:
                total = sum(
                    c
                    for g in here
                    for h, c in rows[g].items()
                    if np.sign(distance[h] - row.distance) == direction
                )
                assert chance * len(here) == total


@settings(max_examples=25)
@given(spaces(weights=False))
def test_enumeration_waits_for_one_error_on_each_grammar_before_the_goal(space):
    languages = sorted((set(space.language(g)) for g in range(len(space))), key=len)
    for target, figures in enumerate(markov(space, "enumerate", exact=True, jobs=1).targets):
        wanted = set(space.language(target))
        waits = [Fraction(len(wanted), len(wanted - forms)) for forms in languages[: languages.index(wanted)]]
        assert (figures.success, figures.inputs) == (1, sum(waits))


@pytest.mark.parametrize("rarity", [1e-2, 1e-5, 1e-11])
def test_quantile_and_curve_of_one_rare_trigger(rarity):
    forms = {"a": {"x": 1}, "b": {"x": 1 - rarity, "y": rarity}}
    space = Space.from_rule({"p": ["a", "b"]}, lambda grammar: forms[grammar["p"]])
    (found,) = markov(
        space, "tla", start="p=a", target="p=b", quantile=0.99, inputs=(n := int(1 / rarity))
    ).targets
    assert found.quantile == pytest.approx(ceil(log(0.01) / log1p(-rarity)), rel=1e-9)
    assert found.on_goal == pytest.approx(1 - exp(n * log1p(-rarity)), rel=1e-9)


def test_a_quantile_that_equals_the_success():
    start = "spec=final,comp=first,v2=no"
    assert markov(ONE[0], "tla", target=ONE[-1], start=start, quantile=0.4).targets[0].quantile == "never"
    forms = {"a": ["x"], "b": ["y"], "c": ["x", "y"]}
    space = Space.from_rule({"p": list(forms)}, lambda grammar: forms[grammar["p"]])
    assert markov(space, "random-walk", target="p=a", start="p=b", quantile=0.5).targets[0].quantile == 1


def test_json_has_the_promised_keys_and_only_the_extras_asked_for():
    (plain,), (more,) = (
        run_json("markov", *ONE)["targets"],
        run_json("markov", *ONE, "--exact", "--quantile")["targets"],
    )
    assert plain.keys() == {"target", "success", "inputs", "error_bound"}
    assert (more["success"], more["error_bound"], more["quantile"]) == ("19/30", 0, "never")


def test_learners_and_epsilons_are_compared():
    arguments = (
        "markov",
        "gibson-wexler",
        "--learner",
        "tla",
        "--learner",
        "random-walk,olfo",
        "--epsilon",
        "0,1",
    )
    names = [each["learner"] for each in compared] if (compared := run_json(*arguments)["comparison"]) else []
    assert names == ["tla", "tla (epsilon 1)", "random-walk", "olfo"]
    assert compared[1]["targets"] == compared[2]["targets"] != compared[0]["targets"]
    assert all(name in run(*arguments).stdout for name in names)


def test_text_shows_every_extra():
    text = run(
        "markov",
        *ONE,
        "--per-start",
        "--maxima",
        "--bias",
        "--curve",
        "--sd",
        "--conditional",
        "--noise",
        "0.1",
    ).stdout
    for words in [
        "From each start",
        "attracting",
        "sideways",
        "Convergence",
        "inputs if success",
        "certified to an absolute error",
    ]:
        assert words in text


def test_very_long_fractions_are_printed():
    result = run_json(
        "markov",
        "stress-one-level",
        "--learner",
        "tla",
        "--epsilon",
        "1e-40",
        "--target",
        "0 1 2 0",
        "--exact",
    )
    assert len(result["targets"][0]["inputs"]) > 9000


def test_weights_from_a_corpus():
    space = load_space("gibson-wexler")
    counts = {form: 1 + 5 * form.startswith("Adv") for form in space.forms}
    built = Space.from_rule(
        space.parameters, lambda g: {f: counts[f] for f in space.language(space.index(g))}
    )
    assert (
        markov(space, "tla", weights=counts).targets
        == markov(built, "tla").targets
        != markov(space, "tla").targets
    )


@pytest.mark.parametrize("ending", [".drn", ".prism"])
def test_storm_reads_an_exported_chain_and_agrees(tmp_path, ending):
    stormpy = pytest.importorskip("stormpy")
    (found,) = run_json("markov", *ONE, "--export", path := str(tmp_path / f"chain{ending}"))["targets"]
    model = (
        stormpy.build_model_from_drn(path)
        if ending == ".drn"
        else stormpy.build_model(stormpy.parse_prism_program(path))
    )
    for key, query in [("success", 'P=? [F "goal"]'), ("inputs", 'R=? [F "end"]')]:
        values = stormpy.model_checking(model, stormpy.parse_property(query)).get_finite_value_vector()
        assert values[model.initial_states[0]] == pytest.approx(found[key], rel=1e-5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gibson-wexler", "give either a learner"),
        ("gibson-wexler --learner variational", "only be simulated"),
        ("gibson-wexler --learner random-walk --epsilon 0.1", "does not take"),
        ("gibson-wexler --learner tla,random-walk --epsilon 0.1,7", "epsilon must be"),
        ("gibson-wexler --learner tla --noise 2", "noise must be"),
        ("gibson-wexler --learner tla --quantile 99", "between 0 and 1"),
        ("gibson-wexler --learner tla --inputs -1", "whole number"),
        ("gibson-wexler --learner tla --confidence 0.9", "waits"),
        ("gibson-wexler --learner tla --export x.drn", "one target"),
        ("gibson-wexler --learner tla --export x.txt", ".prism"),
        ("gibson-wexler --learner enumerate --bias", "does not apply"),
        ("stress-two-level --learner tla --per-start", "fewer targets"),
        ("stress-two-level --learner tla --exact --jobs 1", "--exact"),
    ],
)
def test_bad_requests_are_refused(arguments, words):
    result = run("markov", *arguments.split())
    assert result.exit_code == 2 and words in result.stderr
