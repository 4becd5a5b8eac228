"""Collects claim files as tests, one for each claim.

pytest loads this in every project, so nothing heavy is imported until a claim file is found.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from learnability.verify.claims.recognizing import holds_claims

if TYPE_CHECKING:
    from learnability.verify.claims.files import LocatedClaim


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add `--thorough-claims`."""
    parser.addoption("--thorough-claims", action="store_true", help="check claims marked as thorough too")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Collect a TOML file if it is a claim file."""
    if file_path.suffix.lower() == ".toml" and os.access(file_path, os.R_OK) and holds_claims(file_path):
        return ClaimFile.from_parent(parent, path=file_path)
    return None


class ClaimFile(pytest.File):
    """A file of claims."""

    def collect(self) -> Iterator[ClaimItem]:
        from learnability.spaces.errors import InputError
        from learnability.verify.claims.files import collect

        try:
            claims = collect([self.path])
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for located in claims:
            item = ClaimItem.from_parent(self, name=located.claim.name, located=located)
            if located.claim.thorough and not self.config.getoption("thorough_claims"):
                item.add_marker(pytest.mark.skip(reason="slow: needs --thorough-claims"))
            yield item


class ClaimItem(pytest.Item):
    """The test of one claim. It passes only if it is as expected, so `unknown` fails."""

    def __init__(self, *, located: LocatedClaim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.located = located

    def runtest(self) -> None:
        from learnability.spaces.errors import InputError
        from learnability.verify.claims.checking import check_claim
        from learnability.verify.claims.claim import Context

        try:
            checked = check_claim(
                self.located, Context(self.located.folder, self.config.getoption("thorough_claims"))
            )
        except InputError as error:
            raise pytest.fail.Exception(f"error: {error}", pytrace=False) from None
        if checked.warning:
            self.warn(UserWarning(checked.warning))
        if not checked.as_expected:
            pytest.fail(checked.explained(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.located.line - 1, f"claim {self.name}"
