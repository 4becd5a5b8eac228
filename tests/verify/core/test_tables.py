"""What follows from declaring a result's paragraphs and tables."""

from dataclasses import dataclass
from fractions import Fraction

import pytest

from learnability.spaces.errors import InputError
from learnability.spaces.grammars import NamedGrammar
from learnability.verify.core.results import Result
from learnability.verify.core.tables import Interval, Table, percent
from learnability.verify.core.text import WIDTH

ENGLISH = NamedGrammar({"v2": "no", "share": "x"}, "<English>")
OTHER = {"v2": "yes", "share": "y"}


@dataclass(frozen=True)
class Example(Result):
    numbers: list[int]

    def contents(self):
        yield "It works.\nScope: here."
        yield Table("numbers", ["number"], [[n] for n in self.numbers], shown=2, rank=lambda row: -row[0])
        rows = [[ENGLISH, OTHER, Fraction(1, 4), Interval(0.2, 0.3)], [OTHER, ENGLISH, None, None]]
        columns = ["target", "start", "share", "range"]
        yield Table("starts", columns, rows, title="Starts", main=True, formats={"share": percent})


def test_text_and_views_are_short_and_follow_the_contents():
    result = Example(list(range(10_000)))
    assert repr(result) == "<Example: It works>"
    assert "9,999\n9,998\n… and 9,998 more" in str(result)
    assert "<English>       v2=yes,share=y  25.0%    0.2 to 0.3" in str(result)
    view = result._repr_html_()
    assert len(view) < 4000 and "&lt;English&gt;" in view and "<English>" not in view


def test_a_frame_has_a_column_for_each_parameter_and_none_is_lost_to_a_clash():
    frame = Example([1]).to_frame()
    assert frame.iloc[0].dropna().to_dict() == {
        "target": "<English>",
        "v2": "no",
        "target share": "x",
        "start v2": "yes",
        "start share": "y",
        "share": Fraction(1, 4),
        "range low": 0.2,
        "range high": 0.3,
    }
    assert list(Example([1, 2]).to_frame("numbers")["number"]) == [1, 2]
    with pytest.raises(InputError, match="numbers"):
        Example([1]).to_frame("number")


@pytest.mark.parametrize("columns", [1, 4, 30])
def test_a_wide_table_fits_and_loses_nothing(columns):
    grammar = {f"parameter{n}": "value" for n in range(14)}
    numbers = [100_001 + n for n in range(columns)]
    text = str(Table("wide", ["target", *(f"a long heading {n}" for n in numbers)], [[grammar, *numbers]]))
    assert max(map(len, text.splitlines())) <= WIDTH
    assert all(f"{n:,}" in text for n in numbers) and all(f"{p}=value" in text for p in grammar)
