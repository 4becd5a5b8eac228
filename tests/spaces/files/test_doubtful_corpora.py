"""A corpus is refused if a column or a row may be something else than what it would be read as."""

import pytest

from learnability.spaces import InputError, load_space
from learnability.spaces.files.corpus import load_corpus


def test_observed_forms_need_their_forces(saved):
    with pytest.raises(InputError, match="no force"):
        load_corpus(saved("S Verb\nS Verb O1\n"), load_space("colag"))


@pytest.mark.parametrize(
    "text, words",
    [
        ('form,count,notes\nS V O,30,Brown\nAdv S V,10,"\nS O V,5,"\n', "quotation mark"),
        ("S O V 5\nS V O\t30\nAdv S V\t10\n", "one separator"),
        ("MOT: S V O\nCHI: S V\n", "no token 'MOT:'"),
        ("English S V O\nEnglish S V\n", "most forms have tokens"),
        ("S V O\nAvd S V\n", "slip for 'Adv'"),
        ("form,count\nS V,10²\n", "not a number"),
        ("source,form,count\nEn,S V,2\nEn,S V O,3\nDe,S V,4\nDe,O V S,1\n", "head it language"),
        ("form,main,embedded\nS V,3,1\nS V O,1,7\n", "which column"),
        ("possible,impossible\nS V,V S\n", "which column"),
        ("form,FtBin,Parse\nS V,0,1\nV S,1,0\n", "which column"),
        ("language,form\nEnglish,S V\nEnglish,S V O\nEng,Adv S V\n", "slip for 'English'"),
        ("form,notes\nS V,\nV S,ungrammatical\n", "line 3.*read as grammatical"),
        ("winner,loser\nS V,V S\n", "which column"),
    ],
)
def test_a_corpus_that_would_lose_or_mix_rows(saved, text, words):
    with pytest.raises(InputError, match=words):
        load_corpus(saved(text), load_space("gibson-wexler"))


def test_a_new_word_may_be_observed_where_forms_are_words(saved):
    space = load_space(saved("coda,form\nno,CV\nyes,CV\nyes,CVC\n"))
    assert load_corpus(saved("form,count\nCV,5\nCVC,3\nCCVCC,1\n", "c.csv"), space)[""]["CCVCC"] == 1
    with pytest.raises(InputError, match="may be a heading"):
        load_corpus(saved("SYLLABLES\nCV\nCVC\n", "c.csv"), space)
    with pytest.raises(InputError, match="as much as all the rest"):
        load_corpus(saved("form,count\nCV,5\nCVC,3\nN,8\n", "c.csv"), space)


@pytest.mark.parametrize(
    "text, words",
    [
        ("Token,Sentence\n1,S V\n2,S V O\n3,S V\n", "numbers or ranks"),
        (",0\n2,Adv S V\n0,S O V\n4,S V\n1,S V O\n", "not clear what column 1"),
        ('"","x"\n"4","S V O"\n"1","S O V"\n"9","Adv S V"\n', "not clear what column 1"),
        ("sentence,n_tokens\nS V,2\nS V O,3\n", "lengths"),
        ("form,%,N\nS V O,80,200\nS V,20,200\n", "size of the sample"),
        ("*MOT:\tS V O\n*MOT:\tS V\n*FAT:\tS V\n", "not clear what column 1"),
        ("source,form\nEn,S V\nEn,S V O\nDe,S V\nDe,O V S\n", "head it language"),
    ],
)
def test_a_column_that_describes_observed_forms(saved, text, words):
    with pytest.raises(InputError, match=words):
        load_corpus(saved(text), load_space("gibson-wexler"))


@pytest.mark.parametrize("text", ["LL,10\nLLL,102\n", "word,form\nˈpata,LL\nˈpataˌta,LLL\n"])
def test_stress_that_is_marked_in_another_column(saved, text):
    space = load_space("stress-two-level:syllables=3")
    with pytest.raises(InputError, match="no form has stress"):
        load_corpus(saved(text), space)
    assert load_corpus(saved("form,count\nLL,10\n"), space) == {"": {"L L": 10}}


def test_underlying_forms_beside_counted_surface_forms(saved):
    space = load_space(saved("devoicing,form\nyes,bat\nno,bat\nno,bad\n"))
    assert load_corpus(saved("UR,SR,count\nbad,bat,3\nbat,bat,2\n", "c.csv"), space) == {"": {"bat": 5}}


@pytest.mark.parametrize("text", ["CCV\n\nCV\n\nCVC\n", "CCV,CCVC\nCV,CV\nV,CVC\n"])
def test_a_new_word_in_the_first_row_is_not_dropped(saved, text):
    space = load_space(saved("coda,form\nno,CV\nno,V\nyes,CV\nyes,CVC\n"))
    with pytest.raises(InputError, match=r"line 1: 'CCV' may be a form"):
        load_corpus(saved(text, "c.csv"), space)
    named = load_corpus(saved("Hawaiian,English\nCV,CV\nV,CVC\n,CCVC\n", "c.csv"), space)
    assert named == {"Hawaiian": {"CV": 1, "V": 1}, "English": {"CV": 1, "CVC": 1, "CCVC": 1}}


def test_an_observed_pattern_of_stress_that_lost_its_zeros(saved):
    space = load_space(saved("foot,form\ntrochee,10\ntrochee,100\niamb,01\niamb,001\n"))
    with pytest.raises(InputError, match=r"line 3.*leading 0"):
        load_corpus(saved("form\n10\n1\n", "c.csv"), space)
