"""`synthesize cues --from`: what it changes, what it keeps, and that the file it writes is proved."""

import re
import tomllib

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from support import run

from learnability.learners.designs import Branch, Design, Step, load_design, to_toml
from learnability.spaces import Space
from learnability.spaces.errors import InputError
from learnability.verify import markov, prove, synthesize
from learnability.verify.claims.files import shipped
from learnability.verify.strategies import designs, spaces

FIRST_TRY = """# My design.
[[step]]
name = "verb-second"  # the German test
[[step.branch]]
seen = ". (V | Aux) .*"  # a verb in second place
set = { v2 = "yes" }
# The default.
[[step.branch]]
otherwise = true
set = { v2 = "no" }

# Word order comes next.
[[step]]
name = "complements"
[[step.branch]]
seen = ".* V O .*"
set = { comp = "final" }
[[step.branch]]
seen = ".* O V .*"
set = { comp = "first" }

# The last step.
[[step]]
name = "specifiers"
[[step.branch]]
seen = ".* S .* V .*"
set = { spec = "first" }
[[step.branch]]
seen = ".* V .* S .*"
set = { spec = "final" }
"""
DROP = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])


def repaired(folder, space, text, **options):
    """Repair a file, and check that the one written is proved and has the author's steps and comments."""
    (folder / "old.toml").write_text(text)
    assert prove(space, design=folder / "old.toml").verdict == "refuted"
    found = synthesize("cues", space, start_from=folder / "old.toml", output=folder / "new.toml", **options)
    assert prove(space, design=folder / "new.toml").verdict == "proved"
    assert re.findall("#.*", found.toml) == re.findall("#.*", text)
    names = iter(step.name for step in load_design(folder / "new.toml").steps)
    assert all(step.name in names for step in load_design(folder / "old.toml").steps)
    return found


def changed(found):
    return [line for line in found.diff.splitlines()[2:] if line[0] in "+-"]


def test_the_first_design_of_the_how_to(tmp_path):
    found = repaired(tmp_path, "gibson-wexler", FIRST_TRY)
    assert found.steps == 3 and len(changed(found)) <= 10
    assert (
        min(t.success for t in markov("gibson-wexler", design=found.design).targets) == found.success >= 0.999
    )


def test_step_f_of_the_printed_manual():
    file = shipped() / "chapter3" / "manual-as-printed.toml"
    found = synthesize("cues", "dresher", start_from=file)
    assert found.proof.verdict == "proved" and len(found.proof.targets) == 360 and found.success >= 0.999
    assert all(line.startswith("+") for line in changed(found))
    pairs = zip(load_design(file).steps, found.design.steps, strict=True)
    assert [old.name for old, new in pairs if old.branches != new.branches] == ["F", "G", "H"]


def test_a_missing_step_goes_before_the_comments_on_the_next(tmp_path):
    found = repaired(
        tmp_path, DROP, "[[step]]\n[[step.branch]]\notherwise = true\n\n# Last.\n[[step]]\ncompete = true"
    )
    assert found.steps == 3 and "# Last.\n[[step]]\ncompete = true" in found.toml


def test_swapped_values_are_swapped_back(tmp_path):
    text = """[[step]]
[[step.branch]]
SEEN = "V"
Set = { drop = "no" }  # oops
[[step.branch]]
otherwise = true
set = { drop = "yes" }
"""
    found = repaired(tmp_path, DROP, text)
    assert 'SEEN = "V"\nSet = { drop = "yes" }  # oops' in found.toml and len(changed(found)) == 4


@pytest.mark.parametrize(
    "text",
    [
        '[[step]]\nname = "a"\nbranch = [\n  { seen = "V", set = { drop = "yes" } },  # one\n]\n',
        'step = [{ name = "a", branch = [{ seen = "S V", set = { drop = "yes" } }] }]\n',
        'step = [{ name = "a", compete = true }]\n',
        '[[step]]\r\n  [[step.branch]]\r\n  seen = "V"\r\n  set.drop = "no"\r\n',
        '[[step]]\n[[step.branch]]\nseen = "V"\n[step.branch.set]\ndrop = "no"\n',
    ],
)
def test_other_ways_to_write_a_design(tmp_path, text):
    repaired(tmp_path, DROP, text)


def test_a_proved_design_is_left_alone(tmp_path):
    file = tmp_path / "cues.toml"
    synthesize("cues", "gibson-wexler", output=file)
    found = synthesize("cues", "gibson-wexler", start_from=file)
    assert (found.toml, found.diff) == (file.read_text(), "") and "needs no change" in str(found)


def test_the_command_shows_the_difference_and_never_writes_over_the_design(tmp_path):
    file = tmp_path / "cues.toml"
    file.write_text(FIRST_TRY)
    result = run("synthesize", "cues", "gibson-wexler", "--from", file)
    assert result.exit_code == 0 and '-seen = ". (V | Aux) .*"' in result.stdout
    assert run("synthesize", "cues", "gibson-wexler", "--from", file, "-o", file).exit_code == 2
    assert run("synthesize", "cues", "gibson-wexler", "--from", file, "--budget", "1e-4").exit_code == 3
    assert (
        "cannot go with --positive"
        in run("synthesize", "cues", "gibson-wexler", "--from", file, "--positive").stderr
    )
    assert file.read_text() == FIRST_TRY


def test_a_mistake_in_the_file_is_named_with_its_line(tmp_path):
    (tmp_path / "cues.toml").write_text(FIRST_TRY.replace("V O", "V Obj"))
    with pytest.raises(InputError, match="line 16"):
        synthesize("cues", "gibson-wexler", start_from=tmp_path / "cues.toml")


def test_a_design_from_python():
    design = Design([Step("subjects", [Branch(seen="V", set={"drop": "yes"})])])
    found = synthesize("cues", DROP, start_from=design)
    assert tomllib.loads(found.toml)["step"][0]["branch"][1] == {"otherwise": True, "set": {"drop": "no"}}


@settings(max_examples=25)
@given(st.data())
def test_random_designs_are_repaired_or_left_unknown(data):
    space = data.draw(spaces(min_parameters=2, max_values=3, max_grammars=8, max_forms=6))
    design, supersets = data.draw(designs(space)), data.draw(st.sampled_from([False, False, True]))
    try:
        to_toml(design)
    except InputError:  # its cues are Python functions
        reject()
    was = prove(space, design=design, accept_supersets=supersets).verdict
    found = synthesize("cues", space, start_from=design, accept_supersets=supersets)
    if found.verdict == "found":
        assert prove(space, design=found.design, accept_supersets=supersets).verdict == "proved"
        assert (found.diff == "") == (was == "proved")
    else:
        assert (found.verdict, was) == ("unknown", "refuted")
