import inspect
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import click
import numpy as np
import pytest
from support import SHARED, needs_shared, run, run_json

from learnability import verify
from learnability.learners import LEARNERS
from learnability.spaces import BUILT_IN
from learnability.spaces.files.guard import writing
from learnability.verify.cli import main

PROGRAM = Path(sys.executable).with_name("learnability")
ENGLISH = "spec=first,comp=final,v2=no"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", verify.__all__)
def test_each_command_has_help_and_a_public_function(name):
    assert run(name, "--help").exit_code == 0 and inspect.getdoc(getattr(verify, name))


def leaves(command, path=()):
    if not isinstance(command, click.Group):
        return [path]
    context = click.Context(command)
    names = command.list_commands(context)
    return [leaf for name in names for leaf in leaves(command.get_command(context, name), (*path, name))]


@pytest.mark.parametrize("path", leaves(main), ids=" ".join)
def test_each_help_ends_with_an_example_that_runs(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = run(*path, "--help").stdout
    example = shown.split("\nExample:\n")[1].replace("\\\n", "")
    assert f"learnability {' '.join(path)} " in example and max(map(len, shown.splitlines())) <= 80
    for program, *words in map(shlex.split, example.splitlines()):
        if program == "echo":
            Path(words[-1]).write_text(" ".join(words[:-2]))
        else:
            assert program == "learnability" and run(*words).exit_code in (0, 1)


def test_help_is_grouped_and_lists_only_what_applies():
    markov, simulate = (run(name, "--help").stdout for name in ("markov", "simulate"))
    assert markov.index("The learner:") < markov.index("What to measure:") < markov.index("Output:")
    assert "--rate" in simulate and "--rate" not in markov and "variational" not in markov
    refused = run("markov", "gibson-wexler", "--learner", "variational", "--rate", "0.1")
    assert refused.exit_code == 2 and "simulate" in refused.stderr


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", PROGRAM, "--help"], capture_output=True, text=True
    )
    assert "prove" in done.stdout
    assert not [name for name in ("numpy", "z3", "pydantic") if f" {name}\n" in done.stderr]


def test_describe():
    assert [space["name"] for space in run_json("describe")["spaces"]] == list(BUILT_IN)
    described = run_json("describe", "six-parameter")
    assert [described[key] for key in ("grammars", "languages", "forms", "proper_subset_pairs")] == [
        64,
        18,
        488,
        1,
    ]
    assert run_json("describe", "gibson-wexler", "--pattern", "O Aux V S")["match"]["implies"] == {
        "spec": "final",
        "v2": "yes",
    }
    assert "too large to list" in run("describe", "clark:n=40").stdout


def test_prove_keys_and_exit_codes():
    proof = run_json("prove", "gibson-wexler", "--learner", "tla")
    assert {"verdict", "scope", "counterexample", "targets"} <= proof.keys()
    assert sum(target["local_maxima"] for target in proof["targets"]) == 6
    for options, code in [
        ([], 1),
        (["--start", "v2=no", "--epsilon", "0.1"], 0),
        (["--target", "v2=yes"], 0),
    ]:
        assert run("prove", "gibson-wexler", "--learner", "tla", *options).exit_code == code


@needs_shared
def test_the_printed_table_has_the_same_maxima():
    def maxima(space):
        proof = verify.prove(space, "tla")
        name = proof.problem.space.grammar
        return {(str(target.target), str(name(g))) for target in proof.targets for g in target.ends}

    assert maxima(SHARED / "thesis/table-3.9.2.csv") == maxima("gibson-wexler")


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_can_be_traced_and_a_seed_repeats(learner):
    arguments = ["trace", "gibson-wexler", "--learner", learner, "--target", ENGLISH, "--inputs", "40"]
    steps = run_json(*arguments)["steps"]
    assert steps == run_json(*arguments)["steps"] and steps[0]["input"] == 0
    assert {step["form"] for step in steps} <= {
        None,
        *verify.describe("gibson-wexler", pattern=".*").match.forms,
    }
    assert run(*arguments).stdout.startswith("Learner: ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("prove gibson-wexer --learner tla", "Did you mean 'gibson-wexler'"),
        ("prove gibson-wexler", "give either a learner (--learner"),
        ("prove gibson-wexler --learner cues.toml", "Give it as --design"),
        ("markov gibson-wexler --learner tla --epsilon 0,01", "written like 0.01"),
        ("prove gibson-wexler --design tla", "Give it as --learner"),
        ("prove gibson-wexler --design cues.py", "module.py:name"),
        ("prove gibson-wexler --learner olfo --epsilon 0.1", "does not take the option epsilon"),
        ("prove gibson-wexler --learner olfo --epsilon 0", "does not take the option epsilon"),
        ("prove gibson-wexler --learner variational", "can only be simulated"),
        ("prove gibson-wexler --learner tla --target v3=no", "unknown parameter"),
        ("prove gibson-wexler --learner tla --target v2=no,v2=yes", "two values"),
        ("prove gibson-wexler --learner tla --target english", "Write them like"),
        ("prove gibson-wexler --learner tla --symbolic", "not a symbolic one"),
        ("prove gibson-wexler --learner olfo --budget 0", "budget"),
        ("prove gibson-wexler:n=3 --learner tla", "unknown option"),
        ("prove clark:n=x --learner tla", "whole number"),
        ("prove missing.csv --learner tla", "missing.csv: no such file"),
        ("trace gibson-wexler --learner tla", "needs a target"),
        ("trace gibson-wexler --learner tla --target v2=no", "fits 4 grammars"),
        (f"trace gibson-wexler --learner tla --target {ENGLISH} --form V", "unknown form of the target"),
        ("describe gibson-wexler --pattern Ax", "'Aux'"),
        ("export clark:n=40 -o x.csv", "limit"),
        ("check .", "no claim file"),
        ("replay .", "no evidence.json"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_a_fault_in_a_users_rule_names_its_line():
    Path("mine.py").write_text(
        "from learnability.spaces import Space\n\ns = Space.from_rule({'p': ['a']}, lambda g: g['q'])"
    )
    assert "mine.py, line 3, in <lambda>: KeyError" in run("describe", "mine.py:s").stderr


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("describe mine.py:rule", "def rule(grammar): ...", "rule is not a space"),
        ("prove gibson-wexler --learner mine.py:rule", "def rule(grammar): ...", "rule is not a learner"),
        ("prove mine.py:space --learner tla", "import sys\nsys.exit(0)", "line 2: it called sys.exit"),
    ],
)
def test_a_python_file_that_holds_something_else(arguments, code, message):
    Path("mine.py").write_text(code)
    result = run(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("more", ["--learner olfo", "--epsilon 0 --epsilon 0.1"])
def test_a_repeated_option_is_not_dropped(more):
    result = run("prove", "gibson-wexler", "--learner", "tla", *more.split())
    assert result.exit_code == 2 and "takes it once" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "markov gibson-wexler --learner tla --noise 0.01 --noise=0.2",
        "markov gibson-wexler --learner tla --quantile --quantile 0.5",
        "simulate gibson-wexler --learner tla --seed 1 --seed 2",
        "find tla --edit add-form --edit remove-form",
        "synthesize cues gibson-wexler -o a.toml --output b.toml",
    ],
)
def test_no_option_keeps_only_its_last_value(arguments):
    result = run(*arguments.split())
    assert result.exit_code == 2 and "takes it once" in result.stderr


def test_an_option_may_be_given_the_same_value_twice():
    assert run("prove", "gibson-wexler", *["--learner", "olfo", "--json"] * 2).exit_code == 0


def test_output_is_utf8_whatever_the_code_page():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([PROGRAM, "describe", "six-parameter"], capture_output=True, env=environment)
    assert done.returncode == 0 and "⊂" in done.stdout.decode()


def test_hints_for_a_newcomer():
    Path("s.csv").write_text("null subject,form\nno,S V\nyes,V\n")
    assert "--target 'null subject=no'" in run("trace", "s.csv", "--learner", "tla").stderr
    assert "must match a whole form" in run("describe", "s.csv", "--pattern", "S").stdout


def test_a_supergrammars_suffix_may_be_in_capitals():
    Path("G.FCFG").write_text("S[SETS=[p=a]] -> 'x'\nS[SETS=[p=b]] -> 'y'\n")
    assert run_json("describe", "G.FCFG:length=2")["grammars"] == 2


def test_an_internal_error_is_no_verdict(monkeypatch):
    monkeypatch.setattr("learnability.verify.families.enumeration.explicit._judge", lambda *_: 1 / 0)
    assert run("prove", "gibson-wexler", "--learner", "enumerate").exit_code == 70


def test_init_and_export_overwrite_nothing():
    Path("cues.toml").write_text("mine")
    assert run("init").exit_code == 2 and os.listdir() == ["cues.toml"]
    assert run("init", "new").exit_code == 0
    Path("link.csv").symlink_to("new/space.csv")
    before = Path("link.csv").read_bytes()
    assert run("export", "new/space.csv", "-o", "link.csv").exit_code == 2
    assert Path("link.csv").read_bytes() == before


def test_an_interrupted_write_keeps_the_old_file():
    Path("out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing("out.csv") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert os.listdir() == ["out.csv"] and Path("out.csv").read_text() == "old"


def test_ctrl_c_stops_the_solver():
    Path("hard.py").write_text(
        "from learnability.verify.smt.queries import Solver\n"
        "from learnability.verify.smt.cardinality import exactly_one\n"
        "import z3\n"
        "query = Solver(600).query('pigeons')\n"
        "holes = [[f'p{p}h{h}' for p in range(30)] for h in range(29)]\n"
        "for hole in holes: query.declare(*hole)\n"
        "query.require(*map(exactly_one, [*holes, *zip(*holes)]))\n"
        "print('solving', flush=True)\n"
        "query.check()\n"
    )
    restored = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        [PROGRAM, "describe", "hard.py:x"], stderr=subprocess.PIPE, preexec_fn=restored
    ) as child:
        child.stderr.readline()
        time.sleep(1.5)
        child.send_signal(signal.SIGINT)
        try:
            assert child.wait(30) == 130
        finally:
            child.kill()


def test_only_a_success_is_true():
    assert verify.prove("gibson-wexler", "olfo") and not verify.prove("gibson-wexler", "tla")


def test_options_may_be_numpy_values():
    assert verify.prove("gibson-wexler", "tla", epsilon=np.float64(0.1)).learner == "tla (epsilon 0.1)"
    assert verify.prove("gibson-wexler", "olfo", threshold=np.int64(2)).learner == "olfo (threshold=2)"
    swept = verify.markov("gibson-wexler", "tla", epsilon=np.linspace(0, 1, 3), inputs=np.int64(9))
    assert (
        swept.to_json() == verify.markov("gibson-wexler", "tla", epsilon=[0.0, 0.5, 1.0], inputs=9).to_json()
    )
