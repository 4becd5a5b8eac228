"""What tests of several areas share."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from learnability.verify.cli import main
from learnability.verify.engines.simulation.sampler import Batch
from learnability.verify.families.registry import analysis_of

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the reference data in ../shared")


def run(*arguments):
    """Run the command line in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def unfolded(text):
    """Text on one line, wherever it was folded to fit."""
    return " ".join(str(text).split())


def run_json(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code in (0, 1, 3), result.stderr
    return json.loads(result.stdout)


def sampled(problem, target, runs, inputs, rng):
    """For each of many runs by the family's own sampler, the inputs that it needed, or -1."""
    batch = Batch(problem.space, target, problem.accept_supersets, runs, inputs, rng)
    outcomes = analysis_of(problem.learner).sampler(problem.space).sample(batch)
    return getattr(outcomes, "needed", outcomes)


def cvc5_status(script):
    """What an independent solver says of an SMT-LIB script: sat, unsat or unknown."""
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    unanswered = "\n".join(line for line in script.splitlines() if ":status" not in line)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, unanswered, "query")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, parser.getSymbolManager())
    return output.strip()
