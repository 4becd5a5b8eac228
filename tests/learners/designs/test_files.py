import pickle

import pytest
from support import run, run_json

from learnability.learners.designs import Branch, Design, Step, load_design, to_toml
from learnability.spaces import InputError, Space, load_space
from learnability.verify import prove

STEP = "[[step]]\n[[step.branch]]\n"
META = "[[meta.m]]\nwhen = { v2 = 'no' }\npattern = 'Adv .*'\n[[meta.m]]\npattern = 'S .*'\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "no steps"),
        ("[step]\nname = 'x'", 1, "[[step]], in double brackets"),
        ("[[step]]\n[step.branch]\nseen = 'V'", 2, "[[step.branch]], in double brackets"),
        ("[[steps]]", 1, "Did you mean 'step'"),
        ("step = [1]", 1, "a table of keys"),
        ("[[step]]\nname = 'x'", 1, "either branches or compete"),
        ("[[step]]\ncompete = true\n[[step.branch]]\nseen = 'V'", 2, "either branches or compete"),
        ("[[step]]\ncompete = true\nwait = 0", 3, "a wait is a whole number"),
        ("wait = '5'\n[[step]]\ncompete = true", 1, "a wait is a whole number"),
        ("[[step]]\nwhen = { v3 = 'no' }\ncompete = true", 2, "Did you mean 'v2'"),
        ("[[step]]\nwhen = false\ncompete = true", 2, "settings are a table"),
        ("[[step]]\nwhen = []\ncompete = true", 2, "empty list"),
        (STEP + "seen = 'V'\nwait = 5", 4, "belongs under [[step]]"),
        (STEP + "sen = 'V'", 3, "Did you mean 'seen'"),
        (STEP + "set = { v2 = 'no' }", 2, "exactly one of"),
        (STEP + "seen = 'V'\notherwise = true", 2, "exactly one of"),
        (STEP + "otherwise = 'false'", 2, "exactly one of"),
        (STEP + "otherwise = true\n[[step.branch]]\notherwise = true", 4, "at most one otherwise"),
        (STEP + "seen = 'V'\n" + STEP + "seen = 'S Vb'", 6, "Did you mean 'V'"),
        (STEP + "seen = []", 3, "not a cue"),
        (STEP + "seen = ['Adv S .*', 'V S']", 3, 'write "Adv S .* | V S"'),
        (STEP + "unseen = ['O', 'Aux', '.*']", 3, "no form could match all"),
        (STEP + "seen = ['.*', { not = ['S V', 'V S'] }]", 3, "no form could match all"),
        (STEP + "seen = { same = ['.'], both = ['S V O', 'O V S'] }", 3, "no form could match all"),
        (META + STEP + "seen = ['m', 'O .*']", 8, "no form could match all"),
        ("[[meta.m]]\npattern = 'V'\n" + META + STEP, 3, "case 1 holds whenever"),
        (STEP + "seen = true", 3, "not a cue"),
        (STEP + "seen = { nto = 'V' }", 3, "not a cue"),
        (STEP + "seen = " + "[" * 60 + "'V'" + "]" * 60, None, "50 levels"),
        (STEP + "seen = '" + "V " * 6000 + "'", 3, "characters in a pattern"),
        (STEP + "seen = { features = { a = 'b' } }", 3, "unknown token 'a=b'"),
        (STEP + "seen = { python = 'none.py:f' }", None, "no such file"),
        (STEP + "seen = { different = ['V'] }", 3, "needs the key 'same'"),
        (STEP + "seen = { pair = 'V' }", 3, "function of two forms"),
        (STEP + "seen = { same = ['V S'] }", 3, "not a group of tokens"),
        (STEP + "seen = { same = ['V', '.'] }", 3, "in two groups"),
        (STEP + "seen = { same = ['.'] }\n[[step.branch]]\nseen = 'V'", 1, "no other cue"),
        (STEP + "seen = 'V'\nset = 'v2=no'", 4, "settings are a table"),
        (STEP + "seen = 'V'\nset = { v2 = 'non' }", 4, "Did you mean 'no'"),
        (STEP + "seen = 'V'\nset = { v2 = [] }", 4, "with a value"),
        (STEP + "seen = 'V'\nrule_out = {}", 4, "every grammar"),
        ("[classes]\nV = ['Aux']\n" + STEP, 2, "already a token"),
        ("[classes]\nf = 'Aux'\n" + STEP, 2, "a list of tokens"),
        ("[classes]\nf = ['V']\ng = ['aux']\n" + STEP, 3, "Did you mean 'Aux'"),
        ("[[meta.m]]\nwhen = { v2 = 'no' }\n" + STEP, 1, "needs a pattern"),
        ("[[meta.m]]\npattern = 'V'\n[[meta.m]]\npattern = '('\n" + STEP, 4, "needs a token"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_line_and_remedy(tmp_path, text, line, message):
    (path := tmp_path / "d.toml").write_text(text)
    result = run("prove", "gibson-wexler", "--design", path)
    assert result.exit_code == 2 and not result.stdout
    assert message in result.stderr and (line is None or f"d.toml, line {line}:" in result.stderr)


@pytest.mark.parametrize(
    "cue",
    ["['Adv .*', '.* O V .*']", "['m', 'Adv .*']", "['.* V O .*', '.* O V .*']", "'O Aux'", "'( S | O ) *'"],
)
def test_a_cue_that_some_string_could_show_need_not_occur(tmp_path, cue):
    (path := tmp_path / "d.toml").write_text(
        f"{META}{STEP}seen = {cue}\n[[step.branch]]\notherwise = true\n"
        f"{STEP}seen = '. !(V | Aux) .*'\nset = {{ v2 = 'no' }}\n"
        "[[step.branch]]\notherwise = true\nset = { v2 = 'yes' }\n[[step]]\ncompete = true"
    )
    assert prove("gibson-wexler", design=path).verdict == "proved"


def test_a_mistake_in_python_names_its_step():
    with pytest.raises(InputError, match="step 1 branch 1 seen: unknown token"):
        prove("gibson-wexler", design=Design([Step("x", [Branch(seen="Verb")])]))
    with pytest.raises(InputError, match="list of Step"):
        prove("gibson-wexler", design=Design([Branch(seen="V")]))


def test_python_cues_from_a_file(tmp_path):
    (tmp_path / "cues.py").write_text(
        "def not_v2(form):\n    return form.split()[1] not in ('V', 'Aux')\n\n"
        "def broken(form):\n    return form.split()[5]\n"
    )
    text = STEP + "seen = { python = 'cues.py:%s' }\nset = { v2 = 'no' }\n[[step]]\ncompete = true"
    (path := tmp_path / "d.toml").write_text(text % "not_v2")
    learned = [
        t["target"]["v2"]
        for t in run_json("prove", "gibson-wexler", "--design", path)["targets"]
        if t["learnable"]
    ]
    assert learned == ["no"] * 4
    path.write_text(text % "broken")
    result = run("prove", "gibson-wexler", "--design", path)
    assert result.exit_code == 2 and "cues.py, line 5, in broken: IndexError" in result.stderr


def test_a_predicate_must_return_a_truth_value():
    def second(form):
        return [t for t in form.split()[1:2] if t not in ("V", "Aux")]

    def proof(cue):
        return prove("gibson-wexler", design=Design([Step("x", [Branch(seen=cue, set={"v2": "no"})])]))

    assert proof(lambda form: bool(second(form))).report.cues[0].available
    with pytest.raises(InputError, match="Return True or False"):
        proof(second)


def test_numbers_and_truth_values_name_the_values_that_they_spell(tmp_path):
    space = Space.from_rule({"n": ["0", "1"], "b": ["true", "false"]}, lambda g: [g["n"] + g["b"]])
    (path := tmp_path / "d.toml").write_text(STEP + "seen = '1true'\nset = { N = 1, b = true }")
    assert prove(space, design=path, target="n=1,b=true").verdict == "proved"


def test_the_wait_option_replaces_every_wait(tmp_path):
    (path := tmp_path / "d.toml").write_text(
        "wait = 7\n[[step]]\ncompete = true\n[[step]]\nwait = 9\ncompete = true"
    )
    space = load_space("gibson-wexler")
    assert [stage.wait for stage in load_design(path).on(space)] == [7, 9]
    assert [stage.wait for stage in load_design(path, wait=3).on(space)] == [3, 3]
    assert [stage.wait for stage in load_design(path).waiting({"step 2": 4}).on(space)] == [7, 4]
    with pytest.raises(InputError, match="unknown step"):
        load_design(path).waiting({"step 3": 4})


def test_awkward_text_is_written_as_text(tmp_path):
    name, token = 'a "b"\n[[step]]\\', "x'\"#"
    space = Space.from_rule({"p q.r": ["a=b", "#"]}, lambda g: [token if g["p q.r"] == "#" else "y"])
    branches = [Branch(seen="é", set={"p q.r": "#"}), Branch(otherwise=True, set={"p q.r": "a=b"})]
    (path := tmp_path / "d.toml").write_text(to_toml(Design([Step(name, branches)], {"é": [token]})), "utf-8")
    assert load_design(path).steps[0].name == name and prove(space, design=path).verdict == "proved"
    with pytest.raises(InputError, match="cannot hold a Python function"):
        to_toml(Design([Step("x", [Branch(seen=len)])]))


def test_a_used_design_can_go_to_a_worker():
    space, design = (
        load_space("gibson-wexler"),
        Design([Step("x", [Branch(seen="V .*"), Branch(otherwise=True)])]),
    )
    before = prove(space, design=design)
    space, design = pickle.loads(pickle.dumps((space, design)))
    assert prove(space, design=design).targets == before.targets


def test_steps_with_one_name_are_told_apart():
    steps = [Step(name, [Branch(otherwise=True)]) for name in ("a", "a", "")]
    names = [stage.name for stage in Design(steps).on(load_space("gibson-wexler"))]
    assert names == ["a", "a (step 2)", "step 3"]
