"""What the figures show, held against the numbers that they stand for."""

from pathlib import Path

import pytest
from support import run

from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.grammars import show
from learnability.verify import describe, markov, prove
from learnability.verify.reports import draw

GW, TARGET = "gibson-wexler", "spec=first,comp=final,v2=no"


def described(result):
    return {plot.name: plot for plot in result.figures()}


@pytest.mark.parametrize("learner, greedy", [("tla", True), ("random-walk", False)])
def test_each_move_has_its_chance_and_a_form_that_causes_it(learner, greedy):
    space = load_space(GW)
    forms = space.language(space.index(TARGET))
    arrows = described(prove(space, learner, target=TARGET))["moves"].arrows
    assert len(arrows) > 8
    for arrow in arrows:
        errors = [form for form in forms if form not in space.language(arrow.source)]
        causes = [form for form in errors if not greedy or form in space.language(arrow.other)]
        assert float(arrow.label) == pytest.approx(len(causes) / len(forms) / 3, rel=0.05)
        assert arrow.form == causes[0]


def test_forms_are_drawn_only_on_request():
    proof = prove(GW, "tla")
    plain, asked = ([t.get_text() for t in draw(proof, show_forms=b).axes[0].texts] for b in (False, True))
    assert "0.33" in plain and "0.33\n“S V”" in asked


def test_the_curve_of_each_start_is_that_of_a_learner_who_starts_there():
    options = {"target": TARGET, "curve": True, "inputs": 100}
    plots = described(markov(GW, "tla", epsilon="0.1", per_start=True, **options))
    assert len(plots["starts"].lines) == 8
    for start, curve in plots["starts"].lines.items():
        expected = markov(GW, "tla", epsilon="0.1", start=start, **options).targets[0].curve
        assert [dict(curve)[time] for time, _ in expected] == pytest.approx([y for _, y in expected])
    starts = markov(GW, "tla", epsilon="0.1", per_start=True, target=TARGET).targets[0].starts
    (worst,) = plots["worst-start"].lines
    assert worst.endswith(show(max(starts, key=lambda start: start.inputs).start))


def test_only_a_mean_is_called_one_and_the_result_keeps_its_even_points():
    one, every = (markov(GW, "tla", target=target, curve=True) for target in (TARGET, None))
    assert TARGET in described(one)["curves"].title and "mean" not in str(one).split("Convergence")[1]
    assert "as a mean over the targets" in described(every)["curves"].title
    assert [time for time, _ in every.summary.curve] == list(range(0, 1001, 20))
    assert [time for time, _ in described(every)["curves"].lines["tla"][:3]] == [0, 1, 2]


@pytest.mark.parametrize("log_axis", [False, True])
def test_no_axis_of_inputs_runs_below_zero(log_axis):
    alone = Space.from_rule({"p": ["a"]}, lambda grammar: ["V"])  # learned with no input at all
    for result in markov(GW, "tla", epsilon=["0", "1e-6"]), markov(alone, "tla"):
        for name in "targets", "hardest":
            (axes,) = (a for a in draw(result, name, log_axis=log_axis).axes if a.get_xlabel() == "inputs")
            assert axes.get_xlim()[0] >= 0 and not (log_axis and axes.get_xscale() == "linear")


def test_curves_differ_without_their_colours():
    lines = draw(markov(GW, "tla", target=TARGET, per_start=True), "starts").axes[0].lines
    assert len({line.get_marker() for line in lines}) == len(lines) == 8


def test_a_figure_is_chosen_by_name(tmp_path):
    command = ["markov", GW, "--learner", "tla", "--figure", tmp_path / "f.png", "--draw"]
    assert run(*command, "moves").exit_code == 0
    assert Path(tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")
    assert "Choose from targets, hardest, moves" in run(*command, "curve").stderr
    assert run("markov", GW, "--learner", "tla", "--log-axis").exit_code == 2
    with pytest.raises(InputError, match="no figure"):
        draw(describe())
