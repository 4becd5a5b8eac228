"""Small random supergrammars, with empty categories, variables, nested features and recursion."""

import tempfile
from inspect import signature
from pathlib import Path

from hypothesis import strategies as st
from nltk import ChartParser, FeatureChartParser
from nltk.grammar import FeatureGrammar

from learnability.spaces.supergrammars import read_supergrammar
from learnability.spaces.supergrammars.languages import space_of

FOLDER = tempfile.TemporaryDirectory()
HEADER = ["#% parameter p 0 1", "#% parameter q 0 1 2", "% start S"]
LABELS = ["", "", "", *(f"SETS=[{label}]" for label in ["p=0", "p=1", "q=0", "q=1", "q=2"])]
FEATURES = ["", "", "f=0", "f=1", "f=?x", "f=?y, g=?x", "g=?x", "g=[h=0]", "g=[h=?y]", "g=[k=1]"]
FEATURES += ["+f", "-g", "f=?x, g=?x"]
NAMES = ["S", "A", "B"]


def nltk_parser(path):
    """NLTK's parser for the same file, without the time limit that newer versions set."""
    unlimited = {"max_time": None} if "max_time" in signature(ChartParser).parameters else {}
    return FeatureChartParser(FeatureGrammar.fromstring(path.read_text()), **unlimited)


def category(name, *features):
    return f"{name}[{', '.join(filter(None, features))}]"


@st.composite
def supergrammar_files(draw):
    """Some rules have a twin that differs only in features, and so may build the same tree."""
    lines, words, features = list(HEADER), st.sampled_from(["'a'", "'b'"]), st.sampled_from(FEATURES)
    for rank, name in enumerate(NAMES):
        for _ in range(draw(st.integers(2, 3))):
            lower = st.builds(category, st.sampled_from(NAMES[rank + 1 :]), features) if rank < 2 else words
            right = draw(st.lists(st.one_of(lower, lower, words), max_size=2))
            if rank == 0:
                right.insert(draw(st.integers(0, len(right))), draw(words))
            if draw(st.integers(0, 7)) == 7:  # recursion, beside a word
                right = draw(st.permutations([draw(words), category(name, draw(features))]))
            label = draw(st.sampled_from(LABELS))
            lines.append(f"{category(name, label, draw(features))} -> {' '.join(right)}")
            if draw(st.booleans()):
                twin = [category(s[0], draw(features)) if s[0] in NAMES else s for s in right]
                lines.append(f"{category(name, label, draw(features))} -> {' '.join(twin)}")
    lines.append("S[SETS=[p=0]] -> 'b' 'b' 'a'")  # some labelled rule can be reached
    path = Path(tempfile.mkdtemp(dir=FOLDER.name)) / "random.fcfg"
    path.write_text("\n".join(lines))
    return path


@st.composite
def supergrammar_spaces(draw):
    path = draw(supergrammar_files())
    path.write_text(path.read_text() + "\nS -> 'a' 'a' 'b'")  # no language is empty
    return space_of(read_supergrammar(path), length=3, useless=True)
