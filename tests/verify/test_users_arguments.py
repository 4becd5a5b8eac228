"""What users' code is given, and what it may give: options, modules, accents and numbers."""

import enum
import math
import os
import py_compile
import subprocess
import sys
from fractions import Fraction
from unicodedata import normalize

import numpy as np
import pytest
from click.testing import CliRunner

from learnability import verify
from learnability.learners import StateLearner
from learnability.learners.catalog import load_learner
from learnability.learners.designs import Branch, Design, Step
from learnability.learners.runs import Step as RunStep
from learnability.learners.search import SearchLearner, tla
from learnability.spaces import Space, load_space
from learnability.spaces.errors import InputError
from learnability.spaces.files.python import load_object
from learnability.verify.cli import main
from learnability.verify.parallel.shipping import SentJob

GW, ACUTE = "gibson-wexler", "\u0301"
NESTED = Space.from_rule({"drop": ["no", "yes"]}, lambda g: ["S V", "V"][: 1 + (g["drop"] == "yes")])
FACTORY = """
from fractions import Fraction
from learnability.learners.search import tla
def make(*, epsilon=None, start=None, propose=None, rate=None, penalty=None):
    assert (epsilon, start, propose, rate, penalty) == (0, ("v2=yes",), "neighbour", 1, None)
    assert (type(epsilon), type(rate)) == (Fraction, float)
    return tla()
"""
SPACE = """
{path}
from learnability.spaces import Space
{top}
def rule(grammar):
    {late}
    return helpers.forms(grammar["drop"])
space = Space.from_rule({{"drop": ["no", "yes"]}}, rule)
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def claim(folder, **keys):
    lines = [f"{key} = {value!r}" for key, value in keys.items()]
    (folder / f"{keys['name']}.toml").write_text("\n".join(["[[claim]]", *lines]))


def test_options_have_one_type_however_they_are_given(tmp_path):
    (tmp_path / "mine.py").write_text(FACTORY)
    learner = f"{(tmp_path / 'mine.py').as_posix()}:make"
    options = {"epsilon": 0.0, "start": "v2=yes", "propose": "neighbour", "rate": 1}
    assert verify.prove(GW, learner, jobs=1, **options).verdict == "refuted"
    claim(tmp_path, name="a", space=GW, learner=learner, expect="refuted", **options)
    assert verify.check(tmp_path, jobs=1).exit_code == 0
    typed = [f"--{name}={value}" for name, value in options.items()]
    result = CliRunner().invoke(main, ["prove", GW, "--learner", learner, *typed])
    assert result.output.startswith("refuted")


def test_a_flag_that_is_switched_off_reaches_a_factory():
    assert load_learner(lambda *, penalty=True: tla(epsilon=int(penalty)), penalty=False).name == "tla"


def test_evidence_keeps_a_flag_that_is_switched_off(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from learnability.learners.search import tla\n"
        "def make(*, penalty=True): return tla(epsilon=int(penalty))\n"
    )
    verify.prove(GW, "mine.py:make", penalty=False, base=tmp_path, evidence=tmp_path / "saved", jobs=1)
    assert verify.replay(tmp_path / "saved", run_code=True).exit_code == 0


def test_a_space_gets_options_of_its_defaults_types(tmp_path):
    (tmp_path / "s.py").write_text(
        "from learnability.spaces import Space\n"
        "def make(flag=True, share=0.5):\n"
        "    return Space.from_rule({'p': ['a']}, lambda g: [f'{flag!r} {share!r}'])\n"
        "made = make()\n"
    )
    assert load_space("s.py:make:flag=no,share=0.25", base=tmp_path).forms == ("False 0.25",)
    assert load_space("s.py:make:share=1e-3", base=tmp_path).forms == ("True 0.001",)
    with pytest.raises(InputError, match="takes no options"):
        load_space("s.py:made:flag=no", base=tmp_path)


@pytest.mark.parametrize("path", ["", "import os, sys; sys.path.insert(0, os.path.dirname(__file__))"])
@pytest.mark.parametrize("place", ["top", "late"])
def test_each_folder_has_its_own_helpers(tmp_path, place, path):
    cases = {"a": ("['V']", "proved"), "b": ("['S V', 'V']", "refuted")}
    for name, (forms, verdict) in cases.items():
        (folder := tmp_path / name).mkdir()
        (folder / "helpers.py").write_text(f"def forms(drop): return ['S V'] if drop == 'no' else {forms}")
        imports = {"top": "", "late": ""} | {place: "import helpers"}
        (folder / "s.py").write_text(SPACE.format(path=path, **imports))
        claim(folder, name=name, space="s.py:space", learner="tla", expect=verdict)
    assert verify.check(tmp_path, jobs=1).exit_code == 0
    for name, (_, verdict) in cases.items():
        assert verify.prove("s.py:space", "tla", base=tmp_path / name, jobs=1).verdict == verdict
        assert len(load_object("s.py:rule", tmp_path / name)({"drop": "yes"})) == 1 + (name == "b")
    sys.modules.pop("helpers", None)


def test_a_file_beside_a_named_one_shadows_no_library(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    (tmp_path / "colorsys.py").write_text("ONE_THIRD = 0")
    (tmp_path / "s.py").write_text("from colorsys import ONE_THIRD")
    assert load_object("s.py:ONE_THIRD", tmp_path) == 1 / 3


def test_a_file_runs_afresh_for_each_claim_and_command(tmp_path):
    (tmp_path / "s.py").write_text(
        "from learnability.learners.search import tla\n"
        "calls = []\n"
        "def make():\n"
        "    calls.append(1)\n"
        "    return tla(epsilon=int(len(calls) > 1))\n"
    )
    for name in "ab":
        claim(tmp_path, name=name, space=GW, learner="s.py:make", expect="refuted")
        assert verify.prove(GW, "s.py:make", base=tmp_path, jobs=1).verdict == "refuted"
    assert verify.check(tmp_path, jobs=1).exit_code == 0


@pytest.mark.parametrize("place", ["top", "late"])
def test_a_helper_that_is_rewritten_at_once_is_not_run_from_old_bytecode(tmp_path, place):
    imports = {"top": "", "late": ""} | {place: "import helpers"}
    (tmp_path / "s.py").write_text(SPACE.format(path="", **imports))
    for form in "ABA":
        (helper := tmp_path / "helpers.py").write_text(f"def forms(drop): return ['{form}']")
        os.utime(helper, (1e9, 1e9))
        if not (tmp_path / "__pycache__").exists():
            py_compile.compile(helper)
        assert load_object("s.py:rule", tmp_path)({"drop": "no"}) == [form]
    sys.modules.pop("helpers", None)


def test_helpers_travel_to_a_process_that_cannot_import_them(tmp_path):
    (tmp_path / "helpers.py").write_text(
        "from functools import cache\n@cache\ndef forms(drop): return forms('no') if drop == 'yes' else ['V']"
    )
    (tmp_path / "s.py").write_text(SPACE.format(path="", top="import helpers", late=""))
    payload = SentJob((load_object("s.py:rule", tmp_path), [{"drop": "yes"}])).parcel.payload
    code = "import pickle, sys; rule, [grammar] = pickle.load(sys.stdin.buffer); print(*rule(grammar))"
    done = subprocess.run([sys.executable, "-c", code], input=payload, capture_output=True, check=True)
    assert done.stdout.strip() == b"V"


def cue_design(test):
    branches = [Branch(seen=test, set={"stress": "first"}), Branch(otherwise=True, set={"stress": "last"})]
    return verify.prove, {"design": Design([Step("stress", branches)])}


def pair_design(test):
    return cue_design({"pair": lambda one, other: test(one) and test(other)})


def state_learner(test):
    def step(space, state, heard):
        return {0 if test(heard.form) else 1: 1}

    learner = StateLearner("mine", lambda space: [0], step, lambda space, g: g, reads_forms=True)
    return verify.prove, {"learner": learner}


def plain_learner(test):
    class Mine:
        name = "mine"

        def run(self, space, forms, *, rng, target=None):
            yield RunStep(None, [0])
            for form in forms:
                yield RunStep(form, [0 if test(form) else 1])

    return verify.simulate, {"learner": Mine(), "runs": 2, "inputs": 5}


@pytest.mark.parametrize("kind", [cue_design, pair_design, state_learner, plain_learner])
@pytest.mark.parametrize("spelling", ["NFC", "NFD"])
def test_code_may_not_miss_an_accent(kind, spelling):
    forms = {"first": f"pa{ACUTE} ta", "last": f"pa ta{ACUTE}"}
    forms = {value: normalize(spelling, form) for value, form in forms.items()}
    space = Space.from_rule({"stress": list(forms)}, lambda g: [forms[g["stress"]] + end for end in "ns"])
    command, options = kind(lambda form: ACUTE in form.split()[0])
    with pytest.raises(InputError, match="character of its own"):
        command(space, jobs=1, **options)
    command, options = kind(lambda form: ACUTE in normalize("NFD", form).split()[0])
    assert command(space, jobs=1, **options).exit_code == 0


@pytest.mark.parametrize(
    "test",
    [
        "any(map(unicodedata.combining, word))",
        "any(unicodedata.category(c) == 'Mn' for c in word)",
        r"bool(re.search(r'[\u0300-\u036f]', word))",
        "word in STRESSED",
    ],
)
def test_code_may_not_miss_an_accent_of_a_table(tmp_path, test):
    (tmp_path / "t.csv").write_text(f"stress,form\nfirst,pa{ACUTE} ta\nlast,pa ta{ACUTE}\n", "utf-8")
    names = {"STRESSED": {f"pa{ACUTE}{'n' * k}" for k in range(300)}}
    exec(f"import re, unicodedata\ndef cue(form):\n    word = form.split()[0]\n    return {test}", names)
    command, options = cue_design(names["cue"])
    with pytest.raises(InputError, match="character of its own"):
        command(tmp_path / "t.csv", jobs=1, **options)


@pytest.mark.parametrize("spelling", ["NFC", "NFD"])
def test_a_learner_may_give_back_a_form_in_either_spelling(spelling):
    class Mine:
        name = "mine"

        def run(self, space, forms, *, rng, target=None):
            yield RunStep(None, [0])
            for form in forms:
                form = normalize(spelling, form)
                yield RunStep(form, np.flatnonzero(space.parsers(form)))

    space = Space.from_rule({"p": ["a", "b"]}, lambda g: [f"{g['p']} a{ACUTE}"])
    assert [t.success for t in verify.simulate(space, Mine(), runs=2, inputs=5, jobs=1).targets] == [1, 1]


@pytest.mark.parametrize(
    "options",
    [{"accept_supersets": "no"}, {"symbolic": "no"}, {"parses": "no"}, {"target": []}, {"start": []}],
)
def test_an_argument_that_python_would_misread_is_refused(options):
    with pytest.raises(InputError, match=r"True or False|does not name grammars"):
        verify.prove(NESTED, "tla", jobs=1, **options)


def test_a_series_is_not_a_list_of_states():
    chances = pytest.importorskip("pandas").Series({0: 1, 1: 0})
    learner = StateLearner("mine", lambda space: chances, lambda space, g, heard: {g: 1}, lambda space, g: g)
    with pytest.raises(InputError, match="gave a Series"):
        learner.starts(NESTED)


@pytest.mark.parametrize("propose", ["neighbour", "any"])
def test_float_chances_may_exceed_one_by_rounding_only(propose):
    def softmax(parses, parsing, choices):
        return (math.exp(2) if parses else 1) / (math.exp(2) * parsing + choices - parsing)

    assert verify.prove(GW, SearchLearner("soft", softmax, propose=propose), jobs=1).verdict == "proved"
    with pytest.raises(InputError, match="more than 1"):
        verify.prove(GW, SearchLearner("over", lambda p, k, c: 1.000001 / c, propose=propose), jobs=1)


def test_a_table_may_be_loaded_on_first_use():
    sizes, ready = [], False

    def step(space, grammar, heard):
        nonlocal ready
        if heard.parsed_by(grammar):
            return {grammar: 1}
        if not ready:
            sizes.extend(len(space.language(g)) for g in range(len(space)))
            ready = True
        return {g: Fraction(1, len(heard.parsers)) for g in heard.parsers if sizes[g]}

    learner = StateLearner("lazy", lambda space: [0], step, lambda space, g: g)
    assert verify.prove(GW, learner, jobs=1).verdict == "proved"


def test_numpy_values_and_enumerations_are_taken():
    words = enum.StrEnum("Words", {"a": "S V", "b": "V S"})
    assert Space.from_rule({"o": np.array(["a", "b"])}, lambda g: [words[g["o"]]]).forms == ("S V", "V S")
    learner = SearchLearner("numpy", lambda parses, parsing, choices: np.logical_and(parses, parsing == 1))
    assert verify.prove(GW, learner, jobs=1).verdict == "refuted"
