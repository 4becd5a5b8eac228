import re

import audit
import pytest
from support import run_json

from learnability.verify.claims.files import collect, shipped

# What a kind of claim calls the particulars of its refutation.
PARTICULARS = {
    "fails_on",
    "fails_for",
    "learns",
    "fails_at",
    "local_maxima",
    "remaining",
    "reason",
    "found",
    "counterexample",
}


def test_the_page_is_up_to_date():
    assert audit.PAGE.read_text(encoding="utf-8") == audit.page(), "run: python tests/audit.py"


def test_check_passes_and_the_page_lists_just_its_claims():
    checked = run_json("check", "--jobs", "1")
    assert [claim["name"] for claim in checked["claims"] if not claim["as_expected"]] == []
    listed = re.findall(r"\[([^]]+)\]\(\.\./proofs/\S+\.toml\)(†?)", audit.PAGE.read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(
        [(c["name"], "") for c in checked["claims"]] + [(n, "†") for n in checked["skipped"]]
    )


@pytest.mark.parametrize(
    "claim", [filed.claim for filed in collect([shipped()])], ids=lambda claim: claim.name
)
def test_a_shipped_claim_says_where_it_is_from_and_how_it_fails(claim):
    assert claim.source and claim.statement and claim.finding
    assert claim.finding != "mistake" or (claim.expect == "refuted" and claim.correction)
    # A search is refuted by finding nothing, so there is no counterexample to name.
    if claim.expect == "refuted" and claim.kind not in ("find", "synthesis", "barriers"):
        assert claim.model_fields_set & PARTICULARS
