"""A column or a value is judged by how its neighbours' languages are related, whatever it is called."""

from itertools import product

import pytest
from hypothesis import given

from learnability.spaces import InputError, load_space
from learnability.spaces.files.doubts.contrasts import Contrasts
from learnability.verify import prove, replay
from learnability.verify.evidence.manifest import read_manifest
from learnability.verify.strategies import spaces

CLAUSES = {
    "first,no": "S V; S V O; S Aux V O",
    "first,yes": "S V; S V O; S Aux V O; V; V O",
    "final,no": "S V; S O V; S O V Aux",
    "final,yes": "S V; S O V; S O V Aux; V; O V",
}


def table(header, languages):
    """The text of a table, given each grammar's forms."""
    rows = [f"{grammar},{form}" for grammar, forms in languages.items() for form in forms.split("; ")]
    return "\n".join([f"{header},form", *rows, ""])


@given(spaces())
def test_contrasts_agree_with_brute_force(space):
    for p, values in enumerate(space.parameters.values()):
        for v in range(len(values)):
            expected = []
            for g in (g for g in range(len(space)) if space.settings[g, p] == v):
                differences = (space.settings != space.settings[g]).tolist()
                others = [h for h, differs in enumerate(differences) if differs[p] and sum(differs) == 1]
                if others:
                    theirs = {form for h in others for form in space.language(h)}
                    expected.append((sorted(space.language(g)), sorted(theirs)))
            found = [(sorted(c.own), sorted(c.others)) for c in Contrasts(space, p).of(v)]
            assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    "header, languages",
    [
        ("type,edge", {"trochee,L": "ˈta ta ta", "iamb,L": "ta ˈta ta", "trochee,R": "ta ˈta ta"}),
        ("pro-drop,wh", {"never,a": "S V", "always,a": "S V; V", "never,b": "S V; Wh V"}),
        ("scope", {"surface": "a b; b c", "both": "a b; b c; b a"}),
        ("wh", {"none": "S V; S V Wh", "one": "S V; Wh S V", "all": "S V; Wh S V; Wh Wh V"}),
        ("v2,clause", {"none,n/a": "S V; Adv S V", "v2,root": "S V; Adv V S", "v2,all": "S V; C Adv V S"}),
        ("qs", {"no": "(ˈLL); (ˈHL)", "yes": "(ˈLL); (ˈH)L"}),
        ("devoicing", {"no": "/bad/ -> [bad]; /ba/ -> [ba]", "yes": "/bad/ -> [bat]; /ba/ -> [ba]"}),
        ("downstep", {"no": "H H; H L; HL; L HL", "yes": "H !H; H !H L; H L; L H L; HL; L HL"}),
        ("particle", {"no": "S V; S V ?; S V O ?", "yes": "S V; S V Q"}),
        ("clitic", {"second": "he -lo sees; he sees", "pre": "he lo-sees; he sees"}),
        ("head", {"first": "(TP DP (VP V DP))", "final": "(TP DP (VP DP V))"}),
        ("size", {"small": "sentence 1", "large": "sentence 1; sentence 2"}),
        (
            "order,case",
            {"SV,nom": "he V; he V O", "VS,nom": "V he; V he O"}
            | {"SV,erg": "him V; him V O", "VS,erg": "V him; V him O"},
        ),
        ("edge", {"left": "TAta; Ss; ta: ta", "right": "taTA; sS; ta ta"}),
        ("marked", {"yes": "k'a; kʷa; s<um>ulat; ma³⁵; ka", "no": "ka; kwa; sulat; ma⁵⁵"}),
        ("foot", {"trochee": "Sw; Sww; Swww", "iamb": "Sww; wS; wSw", "flat": "Sww; Sw; wS"}),
        ("foot", {"trochee": "x .; x . .", "iamb": ". x; . x ."}),
        ("plural", {"-s": "dog; dog-s", "-∅": "dog"}),
        (
            "tense,agreement",
            {"prefix,prefix": "Agr-T-V", "prefix,suffix": "T-V-Agr", "prefix,none": "T-V"}
            | {"suffix,prefix": "Agr-V-T", "suffix,suffix": "V-T-Agr", "suffix,none": "V-T"},
        ),
        ("p,q", {"0,0": "a", "0,1": "b", "1,0": "b", "1,1": "a"}),
        ("drop", {"yes": "Veo algo; Yo veo algo; Llueve", "no": "Yo veo algo; Ello llueve"}),
        ("wh", {"in-situ": "你买什么？; 我买了书。", "fronted": "什么你买？; 我买了书。"}),
        ("parse", {"LR": "(x .); (x .) .", "RL": "(x .); . (x .)"}),
        ("empty", {"yes": "ε; a a", "no": "a a"}),
        ("plural", {"-s": "dog; dog -s", "∅": "dog"}),
        ("edge,checked", {"L,yes": "35 5; 5", "L,no": "35 5", "R,yes": "5 35; 5", "R,no": "5 35"}),
    ],
)
def test_a_sound_table_opens_as_typed(saved, header, languages):
    space = load_space(saved(table(header, languages)))
    read = {",".join(space.grammar(g).values()): set(space.language(g)) for g in range(len(space))}
    assert read == {grammar: set(forms.split("; ")) for grammar, forms in languages.items()}


@pytest.mark.parametrize("heading, tags", [("context", "main sub"), ("cell", "sg pl"), ("level", "one two")])
def test_a_column_that_cuts_each_language_in_half(saved, heading, tags):
    halves = {
        f"{grammar},{tag}": "; ".join(f"{start}{form}" for form in CLAUSES[grammar].split("; "))
        for grammar, (tag, start) in product(CLAUSES, zip(tags.split(), ["", "C "], strict=True))
    }
    with pytest.raises(InputError, match=f"column '{heading}'"):
        load_space(saved(table(f"head,drop,{heading}", halves)))


def test_advice_to_keep_a_column_keeps_every_other(saved):
    languages = {f"{a},{b},{c}": f"{a}{b}{c} V" for a, b, c in product(["no", "yes"], repeat=3)}
    with pytest.raises(InputError, match=r"If it is a parameter, give --parameters drop,seen,done\.$"):
        load_space(saved(table("drop,seen,done", languages)))


@pytest.mark.parametrize("name", ["F", "fin", "head-final", "final (SOV)", "shared"])
@pytest.mark.parametrize("rows", [2, 5])
def test_a_second_name_for_a_value(saved, name, rows):
    lines = table("head,drop", CLAUSES).splitlines()
    lines[-rows:] = [line.replace("final", name) for line in lines[-rows:]]
    with pytest.raises(InputError, match=r"in head, .* (slip|stand for)"):
        load_space(saved("\n".join(lines)))


@pytest.mark.parametrize(
    "form",
    [
        *["S V O only", "idem", "as English", "S V O¹", "a. S V O", "S Axu V O", "S-V-O", "S + V + O"],
        *["S V O (P N)", "S? V O", "V    V O", "V\tV O", "V，V O", "V & V O"],
        *["Total", "OK", "n.d.", "V/V O", "S V(Aux)", "S V l?l?"],
    ],
)
def test_a_form_that_stands_out(saved, form):
    with pytest.raises(InputError, match="line 18"):
        load_space(saved(table("head,drop", CLAUSES) + f"first,yes,{form}"))


@pytest.mark.parametrize(
    "text, words",
    [
        ("v2,form,notes\nno,S V,\nno,V S,ungrammatical\nyes,V S,\n", "line 3.*read as grammatical"),
        ("v2,form,notes\nno,S V,✓\nno,V S,✗\nyes,V S,✓\n", "line 3.*read as grammatical"),
        ("v2,form,example\nno,S V,She sings\nno,V S,*Sings she\nyes,V S,Singt sie\n", "line 3.*grammatical"),
        ("v2,form,notes\nno,S V,\nno,V S,this is ungrammatical\nyes,V S,\n", "line 3.*grammatical"),
        ("subject,form\novert,S V\npro,V\npro,V O\nPRO,to V\n", "line 5.*look like one value"),
        ("v2,form,grammatical\nno,S V,yes\nno,V S,no\nyes,V S,yes\n", "first delete any that is not"),
        ("mid,form\nno,tɛ\nyes,tε\nyes,te\n", "tε|tɛ"),
        ("velar,form\nno,tan\nyes,tan\nyes,ta?\nyes,ta?\n", "line 4.*letter that was lost"),
        ("devoicing,form\nno,tak ~ bad ~ bade\nyes,tak ~ bat ~ bade\n", "line 2.*several forms"),
        ("foot,form\ntrochee,10\ntrochee,100\niamb,1\niamb,10\n", "line 4.*leading 0"),
        ("coda,form\nkept,pos\nkept,ta\nfree,pos(t)\nfree,ta\nfree,las(t)\n", "line 4.*an option"),
    ],
)
def test_a_table_that_would_gain_a_form(saved, text, words):
    with pytest.raises(InputError, match=words):
        load_space(saved(text))


def test_a_switch_that_describes_the_grammars_of_a_full_table(saved):
    labelled = {
        f"{grammar},{'yes' if grammar == 'final,no' else 'no'}": forms for grammar, forms in CLAUSES.items()
    }
    path = saved(table("head,drop,Germanic", labelled))
    with pytest.raises(InputError, match="'Germanic' only names combinations"):
        load_space(path)
    assert len(load_space(path, parameters="head,drop").parameters) == 2


def test_a_parameter_that_is_headed_like_notes(saved):
    path = saved(
        table("head,comment", {grammar.replace("no", "overt"): forms for grammar, forms in CLAUSES.items()})
    )
    with pytest.raises(InputError, match="'comment' is headed like ids or notes"):
        load_space(path)
    assert len(load_space(path, parameters="head,comment")) == 4


def test_a_note_may_name_a_constraint(saved):
    assert len(load_space(saved("coda,form,notes\nno,CV,*Coda is high\nyes,CV,\nyes,CVC,\n"))) == 2


def test_an_index_from_which_rows_were_dropped(saved):
    header, *rows = table("head,drop", CLAUSES).splitlines()
    numbered = [f",{header}", *(f"{n + n // 5},{row}" for n, row in enumerate(rows))]
    assert len(load_space(saved("\n".join(numbered)))) == 4


def test_a_count_after_every_form(saved):
    lines = table("head,drop", CLAUSES).splitlines()
    with pytest.raises(InputError, match="may have a count"):
        load_space(saved("\n".join([lines[0], *(f"{line} {line.count(' ') + 7}" for line in lines[1:])])))


def test_evidence_that_names_no_columns_settles_values_with_a_slash(saved, tmp_path):
    path = saved("order,form\nSV,S V\nVS,V S\nSV/VS,S V\nSV/VS,V S\n")
    folder = tmp_path / "evidence"
    prove(path, "tla", parameters=r"order=SV/VS/SV\/VS", evidence=folder)
    manifest = read_manifest(folder)
    manifest.question.options.parameters = None  # as in 0.1.0
    (folder / "evidence.json").write_text(manifest.sealed().model_dump_json())
    assert replay(folder).exit_code == 0


@pytest.mark.parametrize(
    "header, languages",
    [
        ("syncretism,case", {"yes,nom": "N-a", "yes,acc": "N-a", "no,nom": "N-a", "no,acc": "N-u"}),
        ("harmony,lemma", {"yes,ev": "evler", "yes,at": "atlar", "no,ev": "evlar", "no,at": "atlar"}),
        ("foot,word", {"left,tata": "10", "left,tatata": "100", "right,tata": "01", "right,tatata": "001"}),
        ("marking,role", {"yes,agent": "N-k", "yes,theme": "N-m", "no,agent": "N-a", "no,theme": "N-u"}),
        (
            "syncretism,case",
            {"yes,nom": "N-a; A-a", "yes,acc": "N-a; A-a", "no,nom": "N-a; A-a", "no,acc": "N-u; A-u"},
        ),
    ],
)
def test_the_cells_of_a_paradigm_are_no_grammars(saved, header, languages):
    parameter, cell = header.split(",")
    path = saved(table(header, languages))
    with pytest.raises(InputError, match=f"column '{cell}'.* give --parameters {parameter}\\."):
        load_space(path)
    assert len(load_space(path, parameters=parameter)) == 2


@pytest.mark.parametrize("value", ["ja", "yes (weak)"])
def test_a_third_value_in_one_row_whose_form_is_shared(saved, value):
    with pytest.raises(InputError, match=r"in drop, .* slip"):
        load_space(saved(table("head,drop", CLAUSES).replace("first,yes,S V\n", f"first,{value},S V\n")))


@pytest.mark.parametrize("form", ["S/∅ V O", "Aux/O V S", "S V ±O", "S V-(AGR)", "S V (N')", "∗V S"])
def test_shorthand_in_several_rows_is_no_notation(saved, form):
    with pytest.raises(InputError, match=r"line 18.*(choice|option)"):
        load_space(saved(table("head,drop", CLAUSES) + f"first,yes,{form}\nfinal,yes,{form}\n"))


def test_rows_to_which_no_parameter_applies(saved):
    with pytest.raises(InputError, match=r"line 18.*stand for other values"):
        load_space(saved(table("head,drop", CLAUSES) + "n/a,n/a,S V\n"))
