from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.designs import Reference
from support import cvc5_status, run, run_json, unfolded

from learnability.learners.designs import Branch, Design, Step, write_design
from learnability.spaces import Space, load_space
from learnability.verify import prove
from learnability.verify.reports.tables import save_table
from learnability.verify.strategies import spaces
from learnability.verify.strategies.random_designs import designs

V2 = Step("v2", [Branch(seen=". !(V | Aux) .*", set={"v2": "no"}), Branch(otherwise=True, set={"v2": "yes"})])
COMP = Step(
    "comp", [Branch(seen=".* V O .*", set={"comp": "final"}), Branch(seen=".* O V .*", set={"comp": "first"})]
)
REST = Step("rest", compete=True)


def proof_of(*steps, **options):
    return prove("gibson-wexler", design=Design(steps), **options)


def test_a_race_is_refuted_and_told_with_its_inputs():
    proof = proof_of(V2, COMP, REST)
    assert {step: [t["v2"] for t in targets] for step, targets in proof.report.failures.items()} == {
        "comp": ["yes"] * 4
    }
    example, space = proof.counterexample, load_space("gibson-wexler")
    assert [event.form for event in example.run[:2]] == [None, "S V O"] and "races with it" in example.reason
    assert space.parsers(example.form)[space.index(example.target)]
    assert not space.parsers(example.form)[space.index(example.ends[0])]
    assert [(race.step, race.branches, race.harmful) for race in proof.report.races] == [
        ("comp", (1, 2), True)
    ]
    assert proof.report.cues[2].witnesses["sufficient"].forms == ["S V O"]
    assert not proof.report.properties["E"].kept and proof.report.waiting is None


@pytest.mark.parametrize(
    ("steps", "step", "words"),
    [
        ([V2], "end of the design", "spec, comp still open"),
        ([V2, Step("x", [Branch(seen="V V")]), REST], "x", "none of its branches can fire"),
        (
            [V2, Step("x", [Branch(otherwise=True, set={"v2": "no"})]), REST],
            "x",
            "against an earlier setting",
        ),
    ],
)
def test_each_way_to_fail_has_its_reason(steps, step, words):
    example = proof_of(*steps).counterexample
    assert example.step == step and words in example.reason


@pytest.mark.parametrize(
    ("steps", "fault", "remedy"),
    [
        ([V2], "The steps run out too soon for 8 targets", "Add a step"),
        (
            [V2, COMP, REST],
            "is “comp”, for 4 targets. Branch 1 sets comp=final, but its cue also occurs",
            "Narrow",
        ),
        ([V2, Step("x", [Branch(seen="V V")])], "none of its branches can fire", "Add a cue"),
        (
            [V2, Step("x", [Branch(otherwise=True, set={"v2": "no"})]), REST],
            "an earlier setting",
            "Give the step",
        ),
        ([Step("x", [Branch(unseen="V V", set={"v2": "no"})]), REST], "when it hears no cue", "Add a cue"),
    ],
)
def test_the_text_leads_with_the_step_that_goes_wrong_and_what_to_try(steps, fault, remedy):
    lead = unfolded(str(proof_of(*steps)).split("\n\n")[1])
    assert fault in lead and f"What to try: {remedy}" in lead


def test_the_properties_of_cues_are_kept_for_those_who_ask(tmp_path):
    write_design(Design([V2, COMP, REST]), tmp_path / "d.toml")
    command = ["prove", "gibson-wexler", "--design", tmp_path / "d.toml"]
    plain, verbose = run(*command, "--html", tmp_path / "page.html").stdout, run(*command, "-v").stdout
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    for words in ("Each branch: whether", "no cue is a whole form", "fires wrongly"):
        assert words not in plain and words in verbose and words in page
    assert verbose.startswith(plain) and "3.3.1" not in verbose and "disjunctive" not in verbose
    assert run_json(*command) == run_json(*command, "-v")
    assert list(proof_of(V2, COMP, REST).to_frame("cues")["never wrong"]) == [True, True, False, False]


def test_a_competition_cannot_remove_a_superset():
    space = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
    example = prove(space, design=Design([REST])).counterexample
    assert (example.target, example.form, example.step) == ({"drop": "no"}, "V", "rest")
    assert prove(space, design=Design([REST]), accept_supersets=True).verdict == "proved"


def test_a_meta_cue_is_stored_once_and_checked_in_each_case():
    meta = {
        "clause": [{"when": {"v2": "no"}, "pattern": ".*"}, {"when": {"v2": "yes"}, "pattern": ". Aux .*"}]
    }
    orders = {"final": "clause V O .*", "first": "clause O V .*"}
    step = Step("comp", [Branch(seen=cue, set={"comp": value}) for value, cue in orders.items()])
    proof = prove("gibson-wexler", design=Design([V2, step, REST], meta=meta))
    assert proof.verdict == "proved" and vars(proof.report.costs) == {
        "cues": 3,
        "depth": 3,
        "nodes": 7,
        "competition": 2,
    }
    facts = [
        (c.case, c.sufficient, c.independent) for c in proof.report.cues if (c.step, c.branch) == ("comp", 1)
    ]
    assert facts == [({"v2": ["no"]}, True, False), ({"v2": ["yes"]}, True, True)]
    assert "no case" in prove("gibson-wexler", design=Design([step, REST], meta=meta)).counterexample.reason


def test_properties_and_dead_steps():
    whole = Step("whole", [Branch(seen="V O S", set={"spec": "final"}), Branch(otherwise=True)])
    report = proof_of(V2, whole, REST, Step("late", [Branch(seen="V .*")])).report
    assert [letter for letter, checked in report.properties.items() if not checked.kept] == ["A", "B", "I"]
    assert report.properties["A"].exceptions == ["comp has no cue", "“whole”"]
    assert [(dead.step, dead.reason) for dead in report.dead] == [("late", "no run takes the step")]
    assert (report.cues[2].degree, report.cues[2].explained_by["v2"]) == (3, "no")


@settings(max_examples=80)
@given(st.data())
def test_the_facts_about_cues_follow_their_definitions(data):
    space = data.draw(spaces(max_grammars=9, max_forms=6, tokens=("a", "b")))
    drawn = data.draw(designs(space))
    design = Design(
        drawn.steps, drawn.classes, {name: [{**cases[0], "when": {}}] for name, cases in drawn.meta.items()}
    )
    report, expected, targets = (
        prove(space, design=design).report,
        Reference(space, design),
        range(len(space)),
    )
    steps, names = {step.name: step for step in design.steps}, expected.names(expected.start, design.steps[0])
    contexts = {
        (step.name, t, frozenset(run[i - 1][2] if i else targets))
        for t in targets
        for run in expected.runs(t)
        for i, (step, _, _) in enumerate(run)
        if step
    }

    def holds(step, number, t):
        return any(
            b is step.branches[number - 1] for b in expected.enabled(step, expected.languages[t], names)
        )

    for fact in report.cues:
        step = steps[fact.step]
        kept = expected.fire(expected.start, step.branches[fact.branch - 1])[1]
        holding = [t for t in targets if holds(step, fact.branch, t)]
        hopes = [(t, left & expected.goals(t)) for name, t, left in contexts if name == step.name]
        against = {
            "sufficient": {t for t, goals in hopes if goals and t in holding and not goals & kept},
            "available": {t for t, goals in hopes if goals and t not in holding and goals <= kept},
            "independent": {t for t in holding if not expected.goals(t) & kept},
        }
        reached = any(goals for _, goals in hopes)
        assert fact.sufficient == (not against["sufficient"] if reached else None)
        assert fact.available == (not against["sufficient"] | against["available"] if reached else None)
        assert fact.independent == (not against["independent"])
        assert fact.witnesses.keys() == {lacks for lacks, found in against.items() if found}
        assert all(space.index(witness.target) in against[lacks] for lacks, witness in fact.witnesses.items())
        spread = [
            [len({space.grammar(t)[p] for t in ts}) for ts in (holding, targets)] for p in space.parameters
        ]
        assert fact.degree == (sum(some == 1 < every for some, every in spread) if holding else None)
    assert {(race.step, race.branches) for race in report.races} == {
        (name, pair)
        for name, t, _ in contexts
        for pair in combinations(range(1, len(steps[name].branches) + 1), 2)
        if all(holds(steps[name], number, t) for number in pair)
    }
    assert report.costs.competition == max(
        (len(left) for name, _, left in contexts if steps[name].compete), default=0
    )


def test_running_out_of_budget_is_unknown():
    proof = proof_of(V2, REST, budget=1e-9)
    assert proof.verdict == "unknown" and {target.learnable for target in proof.targets} == {None}


@pytest.mark.parametrize(
    ("steps", "answers"), [([V2, REST], ["unsat"]), ([V2, COMP, REST], ["sat", "unsat"])]
)
def test_cvc5_solves_the_evidence_again(tmp_path, steps, answers):
    write_design(Design(steps), tmp_path / "d.toml")
    run("prove", "gibson-wexler", "--design", tmp_path / "d.toml", "--evidence", tmp_path / "evidence")
    assert [cvc5_status(path.read_text()) for path in sorted(tmp_path.rglob("*.smt2"))] == answers


def test_choosing_targets_does_not_make_a_cue_independent():
    proof = proof_of(V2, COMP, REST, target="v2=no")
    assert [(cue.sufficient, cue.independent) for cue in proof.report.cues[2:]] == [(True, False)] * 2
    assert "only the chosen targets" in str(proof)


def test_functions_of_one_name_are_counted_as_different_cues():
    branches = [Branch(seen=lambda form, token=token: token in form) for token in ("S", "V")]
    assert proof_of(Step("any", branches), REST).report.costs.cues == 2


def test_a_design_with_no_shortfall_or_race_gets_no_file_for_them(tmp_path):
    space = Space.from_rule({"p": ["no", "yes"]}, lambda g: [g["p"]])
    step = Step("p", [Branch(seen=value, set={"p": value}) for value in ("no", "yes")])
    proof = prove(space, design=Design([step]))
    names = [path.name for path in save_table(proof, tmp_path / "t.csv")]
    assert (
        names == ["t.csv", "t.cues.csv", "t.properties.csv"] == [p.name for p in sorted(tmp_path.iterdir())]
    )
    (older := tmp_path / "t.shortfalls.csv").write_text("cue\nof another design\n")
    assert older in save_table(proof, tmp_path / "t.csv") and "another" not in older.read_text()


@pytest.mark.parametrize("default", [[], [Branch(otherwise=True, set={"v2": "no"})]])
@pytest.mark.parametrize(
    ("cue", "advice"),
    [
        ("O Aux", "No form of any language matches “O Aux”"),
        ([".* V O .*", ".* O V .*"], "at once"),
        ("O Aux S V", "Add a cue that this language has"),
    ],
)
def test_a_failing_step_says_so_if_its_cue_occurs_in_no_language(cue, advice, default):
    proof = proof_of(Step("v2", [Branch(seen=cue, set={"v2": "yes"}), *default]), REST)
    assert proof.verdict == "refuted" and advice in " ".join(str(proof).split())
