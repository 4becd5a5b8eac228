import json
import re
from importlib.metadata import Distribution
from xml.etree import ElementTree

import pytest
from support import run, run_json

from learnability.spaces import InputError
from learnability.verify import check, prove
from learnability.verify.claims.recognizing import holds_claims
from learnability.verify.commands import init

TLA = '[[claim]]\nname = "c"\nspace = "space.csv"\nlearner = "tla"\n'
FIGURE = '[[claim]]\nname = "c"\nkind = "figure"\ncompute = "f.py:f"\n'


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("init").exit_code == 0
    (tmp_path / "f.py").write_text(
        "from fractions import Fraction\n"
        "def f(): return dict(n=126, x=0.683, q=Fraction(2, 5), ok=True, l=[1, 2], nan=float('nan'))\n"
        "def rows(): return [{'k': 1, 'v': 10.04}, {'k': 2, 'v': 20}]\n"
    )
    return tmp_path


def checked(text, *options):
    with open("one.toml", "w", encoding="utf-8") as file:
        file.write(text)
    return run("check", "one.toml", *options)


def test_the_example_passes_and_the_design_beside_it_is_no_claim_file():
    claims = run_json("check", ".")["claims"]
    assert [(c["verdict"], c["as_expected"]) for c in claims] == [
        ("proved", True),
        ("refuted", True),
        ("proved", True),
    ]


@pytest.mark.parametrize(
    ("particulars", "code"),
    [
        ('fails_on = "drop=no"', 0),
        ('fails_on = { drop = "no", comp = "first" }', 1),
        ('fails_for = { drop = "no", comp = "first" }', 0),
        ('fails_for = "comp=first"', 1),
        ("learns = 2", 0),
        ("learns = 0", 1),
        ('fails_at = "a step"', 2),
        ('reason = "no such words"', 1),
        ("local_maxima = []", 1),
        (
            'target = "comp=first,drop=no"\n'
            'local_maxima = [{ target = "comp=first,drop=no", at = "drop=yes" }]',
            0,
        ),
        ('local_maxima = [{ target = "comp=first,drop=no", at = "drop=yes" }]', 1),
        ("accept_supersets = true", 1),
        ('fails_on = "drop=nope"', 2),
        ("fails_on = []", 2),
    ],
)
def test_a_refutation_must_fail_as_stated(particulars, code):
    assert checked(f'{TLA}expect = "refuted"\n{particulars}').exit_code == code


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ('expect = "proved"\nfigures = { n = 126, q = "2/5", ok = true, l = [1, 2] }', 0),
        ('expect = "proved"\nfigures = { x = 0.69 }', 1),
        ('expect = "proved"\nfigures = { x = 0.69 }\nwithin = 0.007', 0),
        ('expect = "proved"\nfigures = { x = 0.69 }\nrelative = 0.01', 1),
        ('expect = "proved"\nfigures = { ok = 1 }', 2),
        ('expect = "proved"\nfigures = { l = [1] }', 1),
        ('expect = "proved"\nfigures = { nan = 1 }\nwithin = 9', 3),
        ('expect = "refuted"\nfigures = { n = 125 }\nfound = { n = 126 }', 0),
        ('expect = "refuted"\nfigures = { n = 125 }\nfound = { n = 127 }', 1),
        ('expect = "refuted"\nfigures = { m = 126 }', 2),
        ('expect = "proved"\nfigures = {}', 2),
    ],
)
def test_figures(keys, code):
    assert checked(FIGURE + keys).exit_code == code


@pytest.mark.parametrize(("table", "code"), [("1,10\n2,20", 0), ("1,10\n2,21", 1), ("3,10", 2), ("", 2)])
def test_a_table_of_figures(example, table, code):
    (example / "t.csv").write_text(f"k,v\n{table}\n")
    keys = 'expect = "proved"\nfigures = "t.csv"\nby = ["k"]\nwithin = 0.05'
    assert checked(FIGURE.replace(":f", ":rows") + keys).exit_code == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TLA + 'expect = "proven"', "line 5"),
        (TLA + 'expect = "proved"\nepsilom = 1', "line 6: unknown key 'epsilom'. Did you mean 'epsilon'"),
        (TLA, "line 1: the key 'expect' is missing"),
        (TLA + 'expect = "proved"\nlearns = 2', "describes a failure"),
        (
            TLA + 'expect = "proved"\nkind = "figures"',
            "line 6: unknown kind of claim 'figures'. Did you mean 'figure'",
        ),
        (TLA.replace("tla", "tal") + 'expect = "proved"', "line 1: unknown learner"),
        (TLA.replace("space.csv", "none.csv") + 'expect = "proved"', "no such file"),
        ((TLA + 'expect = "proved"\n') * 2, "line 6: the name 'c' is taken"),
        (TLA + "expect = proved", "line 5: this is not valid TOML"),
        (TLA.replace("claim", "claims"), "[[claim]]"),
        ("", "no list of claims"),
        (TLA + 'expect = "proved"\nthorough = true', "nothing was checked"),
    ],
)
def test_bad_claims(text, message):
    result = checked(text)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def test_a_misspelt_header_is_not_passed_over_in_a_folder(example):
    (example / "more.toml").write_text(TLA.replace("claim", "Claims"))
    assert run("check", ".").exit_code == 2


def test_running_out_of_budget_is_unknown():
    claim = '[[claim]]\nname = "c"\nspace = "gibson-wexler"\nlearner = "olfo"\nexpect = "proved"'
    assert checked(claim).exit_code == 0
    assert checked(claim, "--budget", "1e-9").exit_code == 3


def test_selection(example):
    (example / "more.toml").write_text(TLA + 'expect = "refuted"\nsource = "4.3, Table 5"\nthorough = true')
    assert check(".").skipped == ["c"]
    assert [claim.name for claim in check(".", chapter=4, thorough=True).claims] == ["c"]
    assert len(check(".", name=["*-every-target"]).claims) == 2
    assert (
        run("check", ".", "--name", "nothing").exit_code == run("check", ".", "--chapter", "5").exit_code == 2
    )


def test_summaries_keep_text_as_text(example):
    claim = TLA.replace('"c"', r'"<b>|*x*\u0001"') + 'expect = "proved"'
    assert checked(claim, "--junit", "j.xml", "--markdown", "m.md").exit_code == 1
    (case,) = ElementTree.parse("j.xml").iter("testcase")
    assert (
        case.get("name").startswith("<b>|*x*") and "Target: comp=first,drop=no" in case.find("failure").text
    )
    assert r"\<b\>\|\*x\*" in (example / "m.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("output", ["claims.toml", "space.csv", "cues.toml"])
def test_check_does_not_write_over_an_input(example, output):
    before = (example / output).read_bytes()
    for option in ("--junit", "--markdown", "--html"):
        assert run("check", ".", option, output).exit_code == 2
    assert (example / output).read_bytes() == before


def test_pytest_collects_claims(pytester):
    assert run("init", pytester.path).exit_code == 0
    pytester.makefile(
        ".toml", wrong=TLA + 'expect = "proved"', slow=TLA + 'expect = "refuted"\nthorough = true'
    )
    pytester.makefile(".toml", unrelated="this is [not TOML", app="[cli]\nverbose = true")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=3, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*expected proved, but it is refuted*", "*Target: comp=first,drop=no*"])


OLFO = TLA.replace("tla", "olfo")
SYNTHESIS = '[[claim]]\nname = "c"\nkind = "synthesis"\nspace = "space.csv"\n'


@pytest.mark.parametrize(
    ("claim", "particulars", "code"),
    [
        (TLA, 'fails_on = ""', 2),
        (TLA, "fails_on = [{}]", 2),
        (TLA, 'fails_for = ""', 2),
        (TLA, 'fails_at = ""', 2),
        (TLA, 'reason = " "', 2),
        (TLA, 'local_maxima = [{ target = [], at = "drop=yes" }]', 2),
        (TLA, 'remaining = [{ target = "drop=no", at = "drop=yes" }]', 2),
        (
            TLA,
            'local_maxima = [{ target = "drop=no", at = "drop=yes" }, { target = "drop=yes", at = [] }]',
            0,
        ),
        (OLFO, 'remaining = [{ target = "comp=first,drop=no", at = "comp=first" }]', 0),
        (
            OLFO,
            'target = "comp=first,drop=no"\n'
            'local_maxima = [{ target = "comp=first,drop=no", at = "comp=first" }]',
            2,
        ),
        (SYNTHESIS, "positive = true\nfails_for = []", 2),
    ],
)
def test_empty_or_misplaced_particulars_are_not_met(claim, particulars, code):
    assert checked(f'{claim}expect = "refuted"\n{particulars}').exit_code == code


@pytest.mark.parametrize(
    ("particulars", "code"),
    [("learns = 2", 3), ('fails_for = "drop=yes"', 3), ('fails_for = "drop=no"', 0)],
)
def test_particulars_that_the_budget_leaves_open_are_unknown(particulars, code):
    assert checked(f'{OLFO}expect = "refuted"\n{particulars}', "--budget", "1e-9").exit_code == code


@pytest.mark.parametrize(
    ("returned", "keys", "code"),
    [
        ("None", 'expect = "refuted"\nfigures.x = 1', 3),
        ("[1, float('nan')]", 'expect = "refuted"\nfigures.x = [1, 2]', 3),
        ("float('inf')", 'expect = "proved"\nfigures.x = inf', 0),
        ("float('inf')", 'expect = "proved"\nfigures.x = 1\nrelative = 0.9\nwithin = 9', 1),
        ("'010'", 'expect = "proved"\nfigures.x = "10"', 1),
        ("'10'", 'expect = "proved"\nfigures.x = "11"\nwithin = 1', 1),
        ("True", 'expect = "proved"\nfigures.x = "TRUE"', 0),
        ("1", 'expect = "proved"\nfigures.x = 1\nfound.x = 1', 2),
        ("exit(0)", 'expect = "proved"\nfigures.x = 1', 2),
    ],
)
def test_only_a_figure_that_was_computed_counts(example, returned, keys, code):
    (example / "f.py").write_text(f"from sys import exit\ndef f(): return dict(x={returned})")
    assert checked(FIGURE + keys).exit_code == code


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("k,v\n1,10", "[dict(k=1, v=99), dict(k=1, v=10)]"),
        ("k,v\n1,10,500", "[dict(k=1, v=10)]"),
        ("k,v,w\n1,10", "[dict(k=1, v=10, w=1)]"),
        ("k,v,v\n1,99,10", "[dict(k=1, v=10)]"),
    ],
)
def test_no_row_or_cell_of_a_table_is_passed_over(example, table, rows):
    (example / "t.csv").write_text(table)
    (example / "f.py").write_text(f"def f(): return {rows}")
    assert checked(FIGURE + 'expect = "proved"\nfigures = "t.csv"\nby = ["k"]').exit_code == 2


def test_no_paths_are_not_the_shipped_proofs(example):
    with pytest.raises(InputError, match="nothing was checked"):
        check(example.glob("*.tmol"))


def test_claims_behind_a_link_are_checked(example, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "c.toml").write_text(TLA.replace("space.csv", "gibson-wexler") + 'expect = "proved"')
    (example / "linked").symlink_to(other)
    (other / "back").symlink_to(example)
    assert [claim.as_expected for claim in check(".").claims] == [True, True, True, False]


def test_a_file_may_state_its_format():
    assert checked(f'format = 1\n{TLA}expect = "refuted"').exit_code == 0
    assert "Install a later one" in checked(f'format = 2\n{TLA}expect = "refuted"').stderr


def test_short_waits_are_warned_of_as_prove_does(example):
    assert "Warning" not in str(check("."))
    (example / "cues.toml").write_text((example / "cues.toml").read_text().replace("wait = 30", "wait = 2"))
    checks, warning = check(".", name="cues-*"), prove("space.csv", design="cues.toml").report.warning
    assert "too short" in warning and warning in " ".join(str(checks).split()) and checks.exit_code == 0
    assert checks.to_json()["claims"][0]["warning"] == warning
    assert "shortest waits" in checks.to_json()["claims"][0]["detail"]


@pytest.mark.parametrize("options", [{}, {"barrier": "comp=first"}])
def test_a_grammar_without_neighbours_is_warned_of(example, options):
    assert "neighbour" not in str(prove("space.csv", "tla", **options).report)
    (example / "space.csv").write_text(
        "comp,drop,form\nfirst,none,a\nfirst,subject,b\nfinal,none,c\nfree,topic,d\n"
    )
    assert "comp=free,drop=topic has no neighbour" in str(prove("space.csv", "tla", **options))
    assert "has no neighbour" in checked(TLA + 'expect = "refuted"').stdout


@pytest.mark.parametrize(
    ("returned", "stated", "verdict"),
    [
        ("{'g1': 2, 'g3': 2}", "{}", "refuted"),
        ("{'g1': 2, 'g3': 2}", "{ g1 = 2 }", "refuted"),
        ("{'g1': 2, 'g3': 2}", "{ g1 = 2 }\npartial = true", "proved"),
        ("{'g1': 2, 'g3': 2}", "{}\npartial = true", "refuted"),
        ("{'g1': 2, 'g3': 2}", "{ g3 = 2, g1 = 2 }", "proved"),
        ("{'g1': 2, 'g3': 2}", "{ g1 = 2, g4 = 2 }", None),
        ("{'g1': 2}", "[2]", None),
        ("{}", "{}", "proved"),
        ("[{'g1': 2}]", "[{ gl = 2 }]", None),
        ("3", "{}", None),
        ("0.5", '"50%"', None),
        ("0.5", '"0,5"', "proved"),
        ("0.5", '"1/2"', "proved"),
        ("0.5", "nan", None),
        ("0.5", "[0.5]", None),
        ("1", "true", None),
        ("[1]", "1", None),
        ("[1, 2]", '[3, "two"]', None),
        ("True", '"yes"', None),
        ("'0.5'", "0.5", None),
        ("'010'", "10", None),
        ("'e\\u0301'", '"é"', "proved"),
        ("{1, 2}", "[2, 1]", "proved"),
        ("{1, 2}", "[1, 1]", "refuted"),
        ("0.1 + 0.2", "0.3", None),
        ("1 / 3", '"1/3"', None),
        ("1 / 3", "0.33", None),
        ("1 / 3", "0.33\nwithin = 0", "refuted"),
        ("1 / 3", "0.34", "refuted"),
        ("12.96", "13", None),
        ("12.96", "13.0", None),
        ("12.9", "13.0", "refuted"),
        ("0.97", "1.0", None),
        ("0.97", "1", "refuted"),
        ("0.1 + 0.2 - 0.3", "0", None),
        ("pd.DataFrame({'a': []})", "[]", "proved"),
        ("pd.DataFrame({'a': [2]})", "[{ a = 2 }]", "proved"),
        ("pd.DataFrame({'a': [2, 1]}).sort_values('a')", "[{ a = 1 }, { a = 2 }]", "proved"),
        ("pd.DataFrame({'a': [2]}, index=['r'])", "{ r = { a = 2 } }", "proved"),
        ("pd.DataFrame({'a': [2]}, index=['r'])", "[{ a = 2 }]", None),
        ("pd.DataFrame({'a': [1 / 3]}, dtype='float32')", '[{ a = "1/3" }]', None),
        ("pd.Series([5, 6])", "[5, 6]", "proved"),
        ("pd.Series({'a': 1, 'b': 2})", "{ b = 2, a = 1 }", "proved"),
        ("pd.Series([6, 5]).sort_values()", "[5, 6]", "proved"),
        ("pd.Series([6, 5]).sort_values()", "[5, 7]", "refuted"),
        ("pd.Series([6, 5]).sort_values()", "[6, 5]", None),
        ("pd.Series([0, 1, 1]).value_counts()", "{ 0 = 1, 1 = 2 }", "proved"),
        ("pd.Series([5, 6], index=[0, 0])", "[5, 6]", "proved"),
        ("__import__('enum').Enum('Order', {'A': 'SVO'}, type=str).A", '"SVO"', "proved"),
        ("{12, 12.4}", "[12.4, 12]", "proved"),
        ("{12.4, 5.6}", "[12, 6]", None),
        ("{12, 12.4}", "[12, 14]", "refuted"),
        ("{'a', 1}", '["a", 1]', "proved"),
        ("{'a', 1}", '["b", 2]', "refuted"),
        ("{'a', 'A'}", '["a", "A"]', "proved"),
        ("{1, 2}", '[1, "two"]', None),
        ("{1}", "[]", "refuted"),
        ("30", "10\nrelative = 5", None),
        ("'0.50'", '"0.5"', None),
        ("'refuted'", '"Refuted"', None),
        ("'010'", '"10"', "refuted"),
        ("pd.Series([5, 6], index=['a', 'a'])", "{ a = 6 }", None),
        ("{'b': 1, 'a': 2}.keys()", '["a", "b"]', "proved"),
        ("np.float32(1 / 3)", '"1/3"', None),
        ("np.float32([1 / 3])", '["1/3"]', None),
        ("np.float32(0.1)", "0.1", "proved"),
        ("np.float32(0.1)", '"1/3"', "refuted"),
        ("np.complex128(1)", "1", "proved"),
        ("1 + 1j", "1", None),
    ],
)
def test_a_figure_is_compared_whole_and_never_refuted_by_its_spelling(example, returned, stated, verdict):
    (example / "f.py").write_text(f"import numpy as np, pandas as pd\ndef f(): return dict(x={returned})")
    for expect in ("proved", "refuted"):
        code = 2 if verdict is None else int(expect != verdict)
        assert checked(f'{FIGURE}expect = "{expect}"\nfigures.x = {stated}').exit_code == code


@pytest.mark.parametrize("missing", ["pd.NA", "np.ma.masked", "np.float32('nan')"])
def test_a_missing_figure_is_unknown(example, missing):
    (example / "f.py").write_text(f"import numpy as np, pandas as pd\ndef f(): return dict(x={missing})")
    assert "x could not be computed" in checked(f'{FIGURE}expect = "proved"\nfigures.x = 1').stdout


@pytest.mark.parametrize("table", ["k,v\n1,10", "k,v\n1,10\n2,", "k;v\r\n1;10\r\n;"])
def test_the_scope_says_if_a_csv_file_leaves_rows_out(example, table):
    (example / "t.csv").write_text(table)
    keys = 'expect = "proved"\nfigures = "t.csv"\nby = ["k"]\nwithin = 0.05'
    result = checked(FIGURE.replace(":f", ":rows") + keys)
    assert result.exit_code == 0 and "Scope: 1 of the 2 computed rows; within 0.05" in result.stdout


def test_every_name_gets_its_own_folder_of_evidence(example):
    names = ["a", "A", "..", "a/b", "é" * 300]
    claims = "".join(TLA.replace('"c"', f'"{name}"') + 'expect = "refuted"\n' for name in names)
    assert checked(claims, "--evidence", "out").exit_code == 0
    assert len({path.parent.name.lower() for path in example.glob("out/*/evidence.json")}) == len(names)


@pytest.mark.parametrize(
    ("text", "encoding", "collected"),
    [
        ('[["claim"]]', "utf-8", True),
        ("[[cliam]]", "utf-8", True),
        ("[[claim]]\nname = oops", "utf-8-sig", True),
        ("[[Claim]]\nname = 'é'", "utf-16", True),
        ("claim = [{ name = oops }]", "utf-8", True),
        ("[token]\nclaims = ['sub']", "utf-8", False),
        ("# [[claim]]\nnot TOML", "utf-8", False),
        ("[cli]\nverbose = true", "utf-8", False),
        ("[[cli]]\nname = 'a'", "utf-8", False),
        ("[cli]\nverbose = {{ template }}", "utf-8", False),
        ("claims = ['sub']", "utf-8", False),
        ("claims = [\n'sub', {{ template }}]", "utf-8", False),
        ("[claims]\nissuer = 'a'", "utf-8", False),
        ("[[claims]]\nname = 'sub'", "utf-8", False),
        ("[[claim]]\nname = 'flood'\namount = 3", "utf-8", False),
        (TLA.replace("claim", "claims"), "utf-8", True),
        (TLA.replace("[[claim]]", "[claim]") * 2, "utf-8", True),
        (TLA.replace("[[claim]]", "[claim.first]"), "utf-8", True),
        (TLA.replace("[[claim]]", "") + 'expect = "proved"', "utf-8", True),
        (TLA.replace("claim", "test") + 'expect = "proved"', "utf-8", True),
        ("```toml\n" + TLA + "```", "utf-8", True),
        (TLA.replace("]]", "]").replace('"', "“"), "utf-8", True),
    ],
)
def test_which_files_pytest_takes_for_claims(example, text, encoding, collected):
    (example / "x.toml").write_text(text, encoding=encoding)
    assert holds_claims(example / "x.toml") == collected
    assert run("check", ".", "--name", "tla-*").exit_code == (2 if collected else 0)


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.org/lab/learnability", "git+https://example.org/lab/learnability@abc123"),
        ("https://token@example.org/lab/learnability", ""),
        ("file:///home/me/learnability", ""),
    ],
)
def test_the_workflow_names_its_source_itself_since_forks_get_no_variables(example, monkeypatch, url, source):
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc123"}}
    (example / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(init, "distribution", lambda name: Distribution.at(example))
    assert ("set LEARNABILITY_SOURCE" in run("init", "new").stdout) == (not source)
    workflow = (example / "new/.github/workflows/learnability.yml").read_text()
    assert f'LEARNABILITY_SOURCE: "{source}"' in workflow and "${{" not in workflow


def test_init_writes_all_or_nothing(example):
    (example / "new").mkdir()
    (example / "new/.github").touch()
    assert run("init", "new").exit_code == 2
    assert [path.name for path in (example / "new").iterdir()] == [".github"]


@pytest.mark.parametrize(("expect", "code"), [("proved", 1), ("tested", 0)])
def test_a_sampled_figure_is_never_proved(example, expect, code):
    (example / "f.py").write_text("def f(): return dict(x=1)")
    assert checked(FIGURE + f'expect = "{expect}"\nfigures.x = 1\nsampled = true').exit_code == code


def figure_claim(folder, returned, keys):
    (folder / "f.py").write_text(f"import numpy as np\ndef f(): return {returned}\n")
    return checked(FIGURE + keys)


@pytest.mark.parametrize(
    ("computed", "stated", "more", "code"),
    [
        (26312, 26000, "", 2),
        (839.1, 840, "", 2),
        (3012, 3000, "", 2),
        (26312, 27000, "", 0),
        (32, 30, "", 0),
        (126, 100, "", 0),
        (26312, 26000, "within = 0", 0),
        (1024, 1000, "found = { a = 1024 }", 0),
        (1024, 1100, "found = { a = 1000 }", 2),
    ],
)
def test_rounding_to_significant_digits_refutes_nothing(example, computed, stated, more, code):
    keys = f'expect = "refuted"\nfigures = {{ a = {stated} }}\n{more}'
    result = figure_claim(example, {"a": computed}, keys)
    assert (result.exit_code, "rounded" in result.stderr) == (code, code == 2)


@pytest.mark.parametrize(
    ("computed", "stated", "code"),
    [
        ("0.1", "0.10", 0),
        ("np.float64(0.5)", "1/2", 0),
        ("0.25", "0,25", 0),
        ("1.0", "1", 0),
        ("True", "TRUE", 0),
        ("np.False_", "false", 0),
        ("True", "1", 2),
        ("1", "1,000", 2),
        ("'10'", "010", 2),
        ("'True'", "true", 2),
    ],
)
def test_a_name_is_read_as_the_type_of_the_computed_one(example, computed, stated, code):
    keys = f'expect = "proved"\nfigures = {{ "{stated}" = 2 }}'
    assert figure_claim(example, f"{{{computed}: 2}}", keys).exit_code == code
    (example / "t.csv").write_text(f's,k,n\nS V,"{stated}",2\n')
    keys = 'expect = "proved"\nfigures = "t.csv"\nby = ["s", "k"]'
    assert figure_claim(example, f"[dict(s='S V', k={computed}, n=2)]", keys).exit_code == code


def test_two_spellings_of_a_name_do_not_make_a_table_whole(example):
    keys = 'expect = "proved"\nfigures = { a = { "0.1" = 2, "0.10" = 2 } }'
    assert "name the same figure" in figure_claim(example, {"a": {0.1: 2, 0.2: 3}}, keys).stderr


def test_the_warning_about_short_waits_gives_waits_that_end_it(example):
    claim = '[[claim]]\nname = "c"\nspace = "gibson-wexler"\ndesign = "d.toml"\nexpect = "proved"'
    step = "[[step]]\nname = 'v2'\nwait = {}\ncompete = true"
    (example / "d.toml").write_text(step.format(1))
    assert "wait 12 in “v2”" in " ".join(checked(claim).stdout.split())
    (example / "d.toml").write_text(step.format(12))
    assert "Warning" not in checked(claim).stdout


def test_a_set_with_a_missing_member_is_unknown(example):
    (example / "f.py").write_text("def f(): return dict(x={1, None})")
    assert checked(f'{FIGURE}expect = "refuted"\nfigures.x = [1, 2]').exit_code == 3


def test_letter_case_refutes_a_text_that_found_corrects(example):
    (example / "f.py").write_text("def f(): return dict(x='taTA')")
    assert checked(f'{FIGURE}expect = "refuted"\nfigures.x = "TAta"\nfound.x = "taTA"').exit_code == 0


@pytest.mark.parametrize(
    ("beside", "working", "code"),
    [("1", None, 0), (None, "1", 0), ("1", "1", 0), ("1", "2", 0), ("2", "1", 1)],
)
def test_a_path_among_the_arguments_is_first_sought_beside_the_claim(example, beside, working, code):
    (folder := example / "sub").mkdir()
    for place, text in [(folder, beside), (example, working)]:
        if text:
            (place / "n.txt").write_text(text)
    (folder / "f.py").write_text(
        "import pathlib\ndef f(p): return dict(n=int(pathlib.Path(p[0]).read_text()))"
    )
    (folder / "c.toml").write_text(f'{FIGURE}expect = "proved"\narguments.p = ["n.txt"]\nfigures.n = 1')
    assert run("check", "sub/c.toml").exit_code == code
    assert example.samefile(".")


def test_paths_in_two_folders_are_refused_only_if_one_may_be_in_either(example):
    (folder := example / "sub").mkdir()
    (folder / "own.txt").touch()
    (folder / "f.py").write_text("import os\ndef f(own, other): return dict(x=os.path.exists(other))")
    arguments = 'arguments = { own = "own.txt", other = "space.csv" }'
    (folder / "c.toml").write_text(f'{FIGURE}expect = "proved"\n{arguments}\nfigures.x = true')
    assert run("check", "sub/c.toml").exit_code == 0
    (example / "own.txt").touch()
    assert "own.txt is both there and beside this claim" in run("check", "sub/c.toml").stderr


@pytest.mark.parametrize("name", ["a", "a b", "it's"])
def test_advice_names_a_key_that_works(example, name):
    (example / "space.csv").write_text(f"{name},form\n1,S V\n1.0,V S\n")
    claim = TLA + 'expect = "proved"\n'
    message = checked(claim).stderr
    assert "--parameters" not in message
    assert checked(claim + re.search('parameters = ".*?"', message)[0]).exit_code == 0
