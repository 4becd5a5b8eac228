"""The options `unheard`, `weights` and `missing_weight`, by which several commands say what is heard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np

from learnability.spaces.catalog import load_space
from learnability.spaces.errors import LimitError
from learnability.spaces.files.weights import reweighted
from learnability.spaces.gaps import with_gaps
from learnability.spaces.grammars import Selection
from learnability.spaces.space import Space, Unlisted
from learnability.verify.core.corpus_use import CorpusUse, LeftOut

Weights: TypeAlias = str | PathLike[str] | Mapping[str, float] | Sequence[str]  # a file, counts or forms


@dataclass(frozen=True)
class Hearing:
    """The options that say which forms occur, and how often. A path is relative to `base`."""

    unheard: str | Sequence[str] | None = None
    weights: Weights | None = None
    missing_weight: float | None = None
    base: Path = Path()
    encoding: str | None = None

    def __bool__(self) -> bool:
        """Whether any option is given."""
        no_gaps = self.unheard is None or (isinstance(self.unheard, list | tuple) and not self.unheard)
        return not no_gaps or self.weights is not None or self.missing_weight is not None

    def applied(self, space: Space | Unlisted, target: Selection | None) -> tuple[Space, CorpusUse | None]:
        """The space as a list with these gaps and weights, and how much of any corpus each target hears."""
        try:
            listed = load_space(space)
        except LimitError as error:
            if not self:
                raise
            cause = error.message.partition(". ")[0]
            raise LimitError(
                f"--unheard and --weights need the space to be listed, and {cause}. Use a smaller space."
            ) from None
        targets = np.flatnonzero(listed.select(target))
        if self.unheard is not None:
            listed = with_gaps(listed, self.unheard)
        corpus = self.base / self.weights if isinstance(self.weights, str | PathLike) else self.weights
        listed, left_out = reweighted(
            listed, corpus, missing_weight=self.missing_weight, targets=targets, encoding=self.encoding
        )
        listed.require_heard(targets, "target")
        if left_out is None:
            return listed, None
        return listed, CorpusUse([LeftOut(listed.grammar(t), float(left_out[t])) for t in targets])
