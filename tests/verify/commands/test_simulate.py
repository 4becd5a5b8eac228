"""What `simulate` reports: comparisons, weights, tables and figures."""

import csv

import pytest
from support import run, run_json, unfolded

from learnability import verify
from learnability.spaces import Space

GW, HARD = "gibson-wexler", "spec=first,comp=final,v2=no"
RELEASED = {"target", "success", "runs", "success_interval", "inputs", "inputs_interval", "median_inputs"}
NESTED = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])


def test_a_comparison_has_each_learners_own_result():
    asked = ["simulate", GW, "--target", "v2=no", "--runs", 20, "--inputs", 400]
    several = [*asked, "--learner", "tla,variational,expectation-driven", "--rate", "0.1,0.2", "--penalty"]
    alone = [["tla"]] + [
        [*name, "--rate", r]
        for name in (["variational", "--penalty"], ["expectation-driven"])
        for r in (0.1, 0.2)
    ]
    found = run_json(*several)
    assert found.pop("comparison") == [run_json(*asked, "--learner", *each) for each in alone]
    assert found.keys() == {"space", "learner", "scope", "plan", "targets"}
    assert found["targets"][0].keys() == RELEASED
    assert unfolded(run(*several).stdout).startswith("5 learners on gibson-wexler")


@pytest.mark.parametrize(
    "options", [["--rate", "0,05"], ["--rate", "fast"], ["--rate", "0.1,"], ["--epsilon", 0.1]]
)
def test_a_comparison_refuses_what_no_learner_takes(options):
    result = run("simulate", GW, "--learner", "variational,expectation-driven", *options)
    assert result.exit_code == 2 and options[0][2:] in result.stderr


def test_failed_runs_end_on_the_superset_as_often_as_it_had_weight():
    """Both grammars parse every input, so the weight is a martingale that stops near 0 or 1."""
    asked = {"target": "drop=no", "initial": "drop=yes@0.7", "rate": 0.1, "tolerance": 0.001, "runs": 2000}
    (found,) = verify.simulate(NESTED, "variational", **asked).targets
    (end,) = found.failures
    assert (end.grammar, end.is_goal, end.chance) == ({"drop": "yes"}, False, pytest.approx(1))
    assert end.runs == round(2000 * (1 - found.success)) == pytest.approx(1400, abs=80)
    assert (
        found.weights["drop"]["yes"] == pytest.approx(1 - found.goal_chance) == pytest.approx(0.7, abs=0.04)
    )


def test_the_curve_runs_from_the_initial_weights_to_the_final_ones():
    asked = ["--learner", "expectation-driven", "--initial", "v2=no@0.1", "--target", HARD, "--runs", 50]
    (found,) = run_json("simulate", GW, *asked, "--inputs", 450, "--curve")["targets"]
    first, *_, last = found["curve"]
    assert (first["inputs"], first["success"], first["goal_chance"]) == (0, 0, pytest.approx(0.025))
    assert first["weights"]["v2"] == pytest.approx({"no": 0.1, "yes": 0.9})
    assert last == {"inputs": 450, **{key: found[key] for key in ("success", "goal_chance", "weights")}}
    (shorter,) = run_json("simulate", GW, *asked, "--inputs", 200)["targets"]
    assert shorter["weights"] == next(point for point in found["curve"] if point["inputs"] == 200)["weights"]


def test_final_weights_can_be_the_next_initial_ones():
    (first,) = verify.simulate(GW, "expectation-driven", target=HARD, runs=1).targets
    (second,) = verify.simulate(GW, "expectation-driven", target=HARD, runs=1, initial=first.weights).targets
    assert first.inputs > 0 and second.inputs == 0


def test_tables_and_figures(tmp_path):
    asked = {"learner": ["tla", "variational"], "penalty": True, "runs": 10, "inputs": 100, "curve": True}
    found = verify.simulate(GW, **asked, target=["v2=yes", HARD], jobs=1)
    assert found.targets[-1].target == {"spec": "first", "comp": "final", "v2": "no"}
    assert [table.name for table in found.tables()] == [
        "targets",
        "learners",
        "failures",
        "curve",
        "weights",
        "course",
    ]
    assert [figure.name for figure in found.figures()] == ["curves", "weights", "targets"]
    table, page = tmp_path / "t.csv", tmp_path / "p.html"
    files = ["--table", table, "--html", page]
    printed = run_json("simulate", GW, "--learner", "variational", "--runs", 5, "--inputs", 500, *files)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [float(row["success"]) for row in rows] == [target["success"] for target in printed["targets"]]
    assert page.read_text("utf-8").count("<svg") >= 3
