"""Are these claims as expected?"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from learnability.spaces.errors import InputError, unknown_name
from learnability.spaces.files.guard import guarding
from learnability.verify.claims.checking import Checked, Checks, check_claim
from learnability.verify.claims.claim import Claim, Context
from learnability.verify.claims.files import Filed, collect, shipped
from learnability.verify.parallel.executor import Executor
from learnability.verify.smt.queries import DEFAULT_BUDGET

File: TypeAlias = str | PathLike[str]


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
        given = [shipped()] if paths is None else [paths] if isinstance(paths, str | PathLike) else paths
        if not (claims := collect([Path(path) for path in given], encoding)):
            raise InputError("nothing was checked, since the list of paths is empty. Name a file or folder.")
        claims = _kept(claims, "claim", [name] if isinstance(name, str) else name, lambda claim: claim.name)
        chapters = [chapter] if isinstance(chapter, int) else chapter
        claims = _kept(claims, "chapter", list(map(str, chapters)), lambda claim: claim.chapter)
        skipped = [filed.claim.name for filed in claims if filed.claim.thorough and not thorough]
        if len(skipped) == len(claims):
            raise InputError(
                "nothing was checked, since each of these claims is marked as slow. Add --thorough."
            )
        context = Context(
            Path(), thorough, budget, None if evidence is None else Path(evidence).absolute(), encoding
        )
        due = [filed for filed in claims if filed.claim.name not in skipped]
        done = Executor(jobs, scheduler).map(partial(_checked, context), due, label="claims")
        result = Checks(done, skipped, verbose)
        if junit is not None or markdown is not None:
            from learnability.verify.reports import summaries

            for write, path in [(summaries.save_junit, junit), (summaries.save_markdown, markdown)]:
                if path is not None:
                    write(result, path)
        return result


def _kept(claims: list[Filed], kind: str, wanted: Sequence[str], key: Callable[[Claim], str]) -> list[Filed]:
    def matches(filed: Filed, pattern: str) -> bool:
        return key(filed.claim) == pattern or fnmatchcase(key(filed.claim), pattern)

    for pattern in wanted:
        if not any(matches(filed, pattern) for filed in claims):
            raise unknown_name(kind, pattern, sorted({key(filed.claim) for filed in claims} - {""}))
    return [filed for filed in claims if not wanted or any(matches(filed, pattern) for pattern in wanted)]


def _checked(context: Context, filed: Filed) -> Checked:
    evidence = context.evidence and context.evidence / _folder_name(filed.claim.name)
    return check_claim(filed, replace(context, folder=filed.folder, evidence=evidence))


def _folder_name(name: str) -> str:
    """A name that any file system takes, and that no other claim has even if letter case is ignored."""
    safe = re.sub("[^a-z0-9_-]+", "-", name.lower())[:80]
    return name if safe == name else f"{safe}.{sha256(name.encode()).hexdigest()[:12]}"
