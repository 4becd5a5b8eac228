"""The outcome of `check` for a CI system: JUnit XML and Markdown."""

import re
from os import PathLike
from xml.etree.ElementTree import Element, SubElement, tostring

from learnability.spaces.files.guard import write_text
from learnability.verify.claims.checking import Checks
from learnability.verify.core.text import table


def save_junit(checks: Checks, path: str | PathLike[str]) -> None:
    """A test case for each claim. One that disagrees is a failure, and an unknown one is an error."""
    wrong = [claim for claim in checks.claims if not claim.as_expected]
    errors = sum(claim.verdict == "unknown" for claim in wrong)
    totals = {
        "tests": len(checks.claims) + len(checks.skipped),
        "failures": len(wrong) - errors,
        "errors": errors,
    }
    root = Element("testsuites", {key: str(total) for key, total in totals.items()})
    suite = SubElement(root, "testsuite", root.attrib, name="learnability", skipped=str(len(checks.skipped)))
    for claim in checks.claims:
        case = SubElement(
            suite, "testcase", name=claim.name, classname=claim.file.stem, time=f"{claim.seconds:.3f}"
        )
        if not claim.as_expected:
            tag = "error" if claim.verdict == "unknown" else "failure"
            SubElement(case, tag, message=claim.complaint).text = claim.explained()
    for name in checks.skipped:
        SubElement(
            SubElement(suite, "testcase", name=name, classname="thorough"),
            "skipped",
            message="needs --thorough",
        )
    document = tostring(root, encoding="unicode")
    legal = re.sub(
        "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", document
    )  # XML has no way to write these
    write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{legal}\n')


def inline(text: str) -> str:
    r"""Text that Markdown shows as it is, on one line.

    >>> print(inline("<b> *a* | b #"))
    \<b\> \*a\* \| b \#
    """
    return re.sub(r"[\\`*_\[\]<>|&~$]|#$|(?<=\w):(?=//)|(?<=www)\.|@", r"\\\g<0>", " ".join(text.split()))


def save_markdown(checks: Checks, path: str | PathLike[str]) -> None:
    """A table of the claims, those that disagree first, and then why they do."""
    claims = sorted(checks.claims, key=lambda claim: claim.as_expected)
    rows = [
        [inline(c.name), c.verdict, "yes" if c.as_expected else "**no**", inline(c.scope)] for c in claims
    ]
    rows += [[inline(name), "skipped", "", ""] for name in checks.skipped]
    parts = ["# Claims", checks.summary, table(rows, ["Claim", "Verdict", "As expected", "Scope"], "github")]
    for claim in claims:
        if not claim.as_expected:
            block = "\n".join(f"    {line}" for line in claim.explained().splitlines())
            parts += [f"## {inline(claim.name)}", block]
    write_text(path, "\n\n".join(parts) + "\n")
