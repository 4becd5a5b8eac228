import re

import audit
import pytest
from support import run_json

from learnability.verify.claims.files import collect, shipped

LINK = re.compile(r"\[([^]]+)\]\((\.\./proofs/\S+?\.toml)\)(†?)")
NUMBER = re.compile(r"\d+(?:\.\d+)*")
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
    assert audit.parts()[1] == audit.tables(), "run: python tests/audit.py"


def test_check_passes_and_the_page_lists_just_its_claims():
    checked = run_json("check", "--jobs", "1")
    assert [claim["name"] for claim in checked["claims"] if not claim["as_expected"]] == []
    listed = [(name, mark) for name, _, mark in LINK.findall(audit.parts()[1])]
    assert sorted(listed) == sorted(
        [(c["name"], "") for c in checked["claims"]] + [(n, "†") for n in checked["skipped"]]
    )


def test_each_main_finding_rests_on_claims_that_have_its_figures():
    claims = {filed.claim.name: filed for filed in collect([shipped()])}
    findings = re.findall(r"(?m)^- .*(?:\n  .*)*", audit.parts()[0])
    assert findings
    for finding in findings:
        links = LINK.findall(finding)
        assert links and all(address == audit.address(claims[name].file) for name, address, _ in links)
        stated = " ".join(repr(claims[name].claim) for name, _, _ in links)
        prose = re.sub(r"Chapter \d", "", LINK.sub("", finding))
        assert set(NUMBER.findall(prose)) <= set(NUMBER.findall(stated)), finding


@pytest.mark.parametrize(
    "claim", [filed.claim for filed in collect([shipped()])], ids=lambda claim: claim.name
)
def test_a_shipped_claim_says_where_it_is_from_and_how_it_fails(claim):
    assert claim.source and claim.statement and claim.finding
    assert bool(claim.correction) == (claim.expect == "refuted")
    assert claim.finding != "mistake" or claim.expect == "refuted"
    # A search is refuted by finding nothing, so there is no counterexample to name.
    if claim.expect == "refuted" and claim.kind not in ("find", "barriers"):
        assert claim.model_fields_set & PARTICULARS
