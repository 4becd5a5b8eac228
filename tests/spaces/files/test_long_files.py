"""A column is judged on all its rows, so a long file is read, or refused, as a short one is."""

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from learnability.spaces import InputError, load_space
from learnability.spaces.files.corpus import load_corpus

ORDERS = load_space("gibson-wexler")
FORMS = ["S V O", "Adv S V", "S O V", "Adv S O V"]
CELLS = [["1", "2"], ["7", "30", ""], ["north", "south"], ["grammatical", "ungrammatical"], ["", "*"], FORMS]


@st.composite
def corpora(draw):
    """The header, if any, and the rows of a small corpus with one or two columns beside its forms."""
    pools = draw(st.permutations([FORMS, *draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=2))]))
    headings = st.sampled_from(["dialect_id", "notes", "language", "count", "en", "de", "input", "p"])
    header = ",".join("form" if pool is FORMS else draw(headings) for pool in pools)
    row = st.tuples(*map(st.sampled_from, pools)).map(",".join)
    return draw(st.sampled_from([[], [header]])), draw(st.lists(row, min_size=2, max_size=5))


@given(corpus=corpora())
@example(corpus=([], ["1,S V O", "1,Adv S V", "2,S O V", "2,Adv S O V"]))
@example(corpus=([], ["1 S V O", "1 Adv S V", "2 S O V", "2 Adv S O V"]))
@example(corpus=(["dialect_id,form"], ["north,S V O", "south,S O V"]))
@example(corpus=([], ["S V O,grammatical", "S V,grammatical", "V O S,ungrammatical"]))
def test_repeating_the_first_row_hides_nothing(tmp_path_factory, corpus):
    header, rows = corpus
    path = tmp_path_factory.getbasetemp() / "repeated.csv"

    def languages(rows):
        path.write_text("\n".join(header + rows))
        try:
            return {name: set(counts) for name, counts in load_corpus(path, ORDERS).items()}
        except InputError:
            return None

    assert languages(rows[:1] * 300 + rows) in (None, languages(rows))


def test_a_language_may_begin_late(saved):
    space = load_space("stress-two-level")
    early, late = space.forms[:600], space.forms[600:610]
    rows = [f"{form},3," for form in early] + [f"{form},,5" for form in late]
    path = saved("\n".join(["form,hopi,cree", *rows]))
    assert load_corpus(path, space) == {"hopi": dict.fromkeys(early, 3), "cree": dict.fromkeys(late, 5)}
    with pytest.raises(InputError, match="the sum of other columns"):
        load_corpus(
            saved("\n".join(["form,hopi,cree,xx", *(f"{r},{r.strip(',')[-1]}" for r in rows)])), space
        )


def test_weights_under_notes_may_begin_late(saved):
    rows = ["no,S V,"] * 200 + ["yes,S V,30", "yes,V,2"] * 150
    with pytest.raises(InputError, match="look like weights"):
        load_space(saved("\n".join(["drop,form,notes", *rows])))


def test_a_second_worksheet_may_begin_late(tmp_path):
    workbook, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [["order", "form"], ["svo", "S V O"], ["sov", "S O V"]]:
        workbook.active.append(row)
    second = workbook.create_sheet()
    for row in [["a remark"]] * 300 + [["sov", "Adv S O V"]]:
        second.append(row)
    workbook.save(path)
    for read in (load_space, lambda path: load_corpus(path, ORDERS)):
        with pytest.raises(InputError, match="each hold a table"):
            read(path)
