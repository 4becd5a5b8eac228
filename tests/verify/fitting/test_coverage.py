import pytest

from learnability.verify import fit


@pytest.mark.parametrize("common", [1, 1e13, 1e18])
def test_a_common_form_does_not_hide_which_rare_ones_are_missed(common):
    (found,) = fit("gibson-wexler", {"S V": common, "S V O": 2, "S O V": 1}).languages
    assert [near.missed for near in found.best] == [["S O V"]]
    assert found.coverage < 1 and "cover all" not in str(found)
