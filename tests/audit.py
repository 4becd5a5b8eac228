"""Rewrites the tables of docs/audit.md from the shipped claims: `python tests/audit.py`."""

import re

from support import ROOT

from learnability.verify.claims.files import collect, shipped
from learnability.verify.claims.summaries import inline

PAGE = ROOT / "docs/audit.md"
MARK = "<!-- `python tests/audit.py` writes everything below this line. -->\n"
PARTS = {
    "mistake": ("What is wrong", "The thesis states each of these. Several rows can share one cause."),
    "proviso": (
        "What needs a proviso",
        "These general statements fail in small spaces, mostly because of equivalent grammars. "
        "Each has a corrected form that is proved for all sizes.",
    ),
    "slip": ("Slips", "A word or figure is wrong, and no argument depends on it."),
    "settled": ("Open questions", "The thesis asks, guesses, or leaves the search or calculation undone."),
    "holds": ("What holds", "Where a statement is refuted, the thesis too says that it is false."),
    "beyond": ("Beyond the thesis", "Repairs, corrected theorems, stricter readings and other spaces."),
}
SLIP = "A slip: "  # how the correction of a slip begins


def part(claim):
    if claim.finding != "mistake":
        return claim.finding
    return (
        "slip" if claim.correction.startswith(SLIP) else "proviso" if claim.kind == "theorem" else "mistake"
    )


def place(filed):
    return [int(n) for n in re.match(r"[\d.]*", filed.claim.source)[0].split(".") if n] or [99]


def address(file):
    return f"../proofs/{file.relative_to(shipped()).as_posix()}"


def bound(claim):
    if claim.kind != "theorem":
        return ""
    return {"proved": " for all sizes", "bounded": ": proved for small spaces only"}.get(claim.expect, "")


def row(filed):
    claim = filed.claim
    fact = inline(claim.correction.removeprefix(SLIP))
    found = f"**{claim.expect.capitalize()}{bound(claim)}.** {fact[:1].upper()}{fact[1:]}".strip()
    if scope := getattr(claim, "scope", ""):
        found += f" Scope: {inline(scope)}."
    if table := getattr(claim, "counterexample", None):
        found += f" [Counterexample]({address(filed.file.parent / table)})."
    link = f"[{claim.name}]({address(filed.file)}){'†' * claim.thorough}"
    return f"| {inline(claim.source)} | {inline(claim.statement)} | {found} | {link} |"


def tables():
    claims, lines = sorted(collect([shipped()]), key=place), []
    for name, (title, note) in PARTS.items():
        rows = [row(filed) for filed in claims if part(filed.claim) == name]
        lines += [
            f"\n## {title}\n\n{note} ({len(rows)} claims)\n",
            "| Source | Statement | Verdict | Claim |",
            "| --- " * 4 + "|",
            *rows,
        ]
    return "\n".join([*lines, ""])


def parts():
    """The page's opening, and its tables."""
    return PAGE.read_text(encoding="utf-8").split(MARK)


if __name__ == "__main__":
    PAGE.write_text(parts()[0] + MARK + tables(), encoding="utf-8")
