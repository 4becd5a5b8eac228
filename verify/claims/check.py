"""The `check` command, which says whether claims are as expected."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from learnability.spaces.arguments import command
from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import guarding
from learnability.verify.claims.checking import Checked, Checks, check_claim
from learnability.verify.claims.claim import Claim, Context
from learnability.verify.claims.files import LocatedClaim, collect, shipped
from learnability.verify.claims.summaries import save_junit, save_markdown
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import DEFAULT_BUDGET

File: TypeAlias = str | PathLike[str]


@command
def check(
    paths: File | Iterable[File] | None = None,
    *,
    name: str | Sequence[str] = (),
    chapter: int | Sequence[int] = (),
    thorough: bool = False,
    verbose: bool = False,
    junit: File | None = None,
    markdown: File | None = None,
    evidence: File | None = None,
    budget: float = DEFAULT_BUDGET,
    jobs: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
) -> Checks:
    """Check the claims in these files and folders, or with no path the shipped proofs.

    `name` keeps the claims that match any of these names, which may hold `*`, and `chapter` those whose
    source is in any of these chapters.
    """
    with guarding():
        if paths is None:
            paths = shipped()
        given = [paths] if isinstance(paths, str | PathLike) else paths
        if not (claims := collect([Path(path) for path in given], encoding)):
            raise InputError("nothing was checked, since the list of paths is empty. Name a file or folder.")
        claims = _select(claims, "claim", [name] if isinstance(name, str) else name, lambda claim: claim.name)
        chapters = [chapter] if isinstance(chapter, int) else chapter
        claims = _select(claims, "chapter", list(map(str, chapters)), lambda claim: claim.chapter)
        skipped = [located.claim.name for located in claims if located.claim.thorough and not thorough]
        if len(skipped) == len(claims):
            raise InputError(
                "nothing was checked, since each of these claims is marked as slow. Add --thorough."
            )
        context = Context(
            Path(), thorough, budget, None if evidence is None else Path(evidence).absolute(), encoding
        )
        due = [located for located in claims if located.claim.name not in skipped]
        done = Executor(jobs, scheduler).map(partial(_check_one, context), due, label="claims")
        result = Checks(done, skipped, verbose)
        if junit is not None:
            save_junit(result, junit)
        if markdown is not None:
            save_markdown(result, markdown)
        return result


def _select(
    claims: list[LocatedClaim], kind: str, wanted: Sequence[str], key: Callable[[Claim], str]
) -> list[LocatedClaim]:
    """The claims whose key matches a wanted pattern, or all if none is given. Each must match some."""

    def matches(located: LocatedClaim, pattern: str) -> bool:
        return key(located.claim) == pattern or fnmatchcase(key(located.claim), pattern)

    for pattern in wanted:
        if not any(matches(located, pattern) for located in claims):
            raise unknown_name(kind, pattern, sorted({key(located.claim) for located in claims} - {""}))
    return [
        located for located in claims if not wanted or any(matches(located, pattern) for pattern in wanted)
    ]


def _check_one(context: Context, located: LocatedClaim) -> Checked:
    """Check a claim relative to its own file, and with its own folder of evidence."""
    evidence = context.evidence and context.evidence / _folder_name(located.claim.name)
    return check_claim(located, replace(context, folder=located.folder, evidence=evidence))


def _folder_name(name: str) -> str:
    """A name that any file system takes, and that no other claim has even if letter case is ignored."""
    safe = re.sub("[^a-z0-9_-]+", "-", name.lower())[:80]
    return name if safe == name else f"{safe}.{sha256(name.encode()).hexdigest()[:12]}"
