"""Forms that are not meant as they are typed, and notations that are."""

import re
import shlex
from collections import Counter

import pytest

from learnability.spaces import InputError, load_space
from learnability.spaces.catalog import BUILT_IN
from learnability.spaces.files.doubts.forms import doubtful_forms
from learnability.spaces.files.weights import reweighted
from learnability.verify import export

TABLE = "drop,form\nno,S V\nno,S V O\nyes,S V\nyes,S V O\nyes,V\n"


@pytest.mark.parametrize(
    "form",
    [
        *["-", "—", "--", "n/a", "N/A", "NA", "none", "(none)", "?", "???", "TODO", "tbd", "∅", "0", "…"],
        *["S V / V", "S V/V", "V O / O V", "S V | V", "S V or V", "S V; V", "S V, V", "S V/Aux O"],
        *["'S V'", "'S V", '"S V"', "‘S V’", "[S V]", "(S V)", "<S V>", "{S V}", "/S V/", "S V)", "S [V O]"],
        *["s v", "S v", "SV", "S-V-O", "S VO", "S V О", "S V.", "S V .", "S V!", "S V?", "S V ...", "S V O*"],
        *["S V # comment", "S V #1", "S V (rare)", "S V(rare)", "O V (rare)", "S V - old", "S V [Li 1990]"],
        *["S V|V S", "S V~V S", "S V and V S"],
        *["S V or O V", "S V etc.", "`S V`", "_S V_", "-S V", "S V。", "S V（rare）"],
        *["* V S", "#V S", "*Adv V", "(Adv) S V", "Adv* S V", "1. S V", "- S V", "S V ✓", "S V // check"],
    ],
)
def test_a_form_that_may_not_be_meant_as_typed(tmp_path, form):
    path = tmp_path / "t.csv"
    path.write_text(TABLE + 'no,"' + form.replace('"', '""') + '"\n', encoding="utf-8")
    for parameters in (None, "drop"):  # to settle the columns says nothing about the forms
        with pytest.raises(InputError, match="line 7") as caught:
            load_space(path, parameters=parameters)
    advice = shlex.split(re.search(r"--parameters (.+)\.$", str(caught.value))[1])[0]
    assert form in load_space(path, parameters=advice).language(0)


@pytest.mark.parametrize(
    "forms",
    [
        "S V # basic; V # dropped; S V; V",
        "S V / S V O; V S / V O S; V",
        "A* N; N A*; A N; N A",
        "S *O V; V *O; S O V",
        "(S) V; (S) V O; S V",
        "[S V]; [V S]; S V; V",
        "S V (O); (Adv) S V (O)",
        "(C) V; (C) V (C)",
        "S V; S V O; [S] V; [S] V O; Adv [S] V",
    ],
)
def test_shorthand_is_doubted_however_common(forms):
    assert any(doubtful_forms(Counter(forms.split("; "))))


@pytest.mark.parametrize(
    "forms",
    [
        "'ta ta; ta 'ta; ta ta 'ta; 'ta",
        "ˈta ta; ta ˈta; ˌta ta ˈta",
        "TA ta; ta TA; TA",
        "PA ta; pa TA",
        "(L L) L; L (L L); L L L; (H)",
        "(LL) H; H (LL)",
        "(H1) L; L (H1); L L1",
        "Well, it runs.; It runs.; Run, dog, run!",
        "Top, S V; Top, V S",
        "[L1 L]; [L L1]; [L1]; [L L L1]",
        "/ x; x /; x / x; /",
        "+ -; - +; +; -",
        "L . L1; L1 . L; L1",
        "H* L; L H*; L* H",
        "[S V] O; S [V O]; S V O",
        "N' Det; Det N'; N Det; N",
        "S v V; S V; S V O; V",
        "S V[fin]; S V; S[+WH] V; [+Q] S V; V",
        "∅ V; S V; S V O; S V _",
        "V -ed; V; V+T; S V; S V T",
        "Subj. V; V Subj.; V; V O; O V; O V O; O",
        "The dog runs.; Does the dog run?; Run!; See the dog.",
        "AN; NA",
        "S V; S V and S V; S and S V",
        "S V; V; S V O; V O; S and S V",
        "ta~ta; ta; pa~pa; pa",
        "N A; A N",
        "na ta; na; ta",
        "0; 1; 0 1",
    ],
)
def test_a_notation_is_not_doubted(forms):
    assert not list(doubtful_forms(Counter(forms.split("; "))))


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in ("colag", "stress-binary")])
def test_a_built_in_space_reads_back_without_options(tmp_path, name):
    space = load_space(f"{name}:syllables=2" if name.startswith(("stress", "dresher")) else name)
    assert not any(doubtful_forms(Counter(space.forms)))
    if len(space) < 100:
        export(space, tmp_path / "t.csv")
        assert load_space(tmp_path / "t.csv") == space


@pytest.mark.parametrize("slip", ["v", "SVO", "Avd S V"])
def test_a_slip_in_a_corpus_does_not_leave_a_form_unheard(tmp_path, slip):
    (tmp_path / "t.csv").write_text(TABLE + "yes,Adv S V\n")
    (tmp_path / "c.csv").write_text(f"form,count\nS V,3\n{slip},1\n")
    space = load_space(tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"line 3: .* may be a slip"):
        reweighted(space, tmp_path / "c.csv", missing_weight=0)
    with pytest.raises(InputError, match="may be a slip"):
        reweighted(space, {"S V": 3, slip: 1}, missing_weight=0)


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("forms", ["S V|S V O|S V, V|S V O, V O", "S V, S V O|S V, S V O, V, V O"])
def test_lists_are_doubted_however_common(forms, mark):
    assert next(doubtful_forms(Counter(forms.replace(",", mark).split("|"))))[1] == "looks like several forms"
