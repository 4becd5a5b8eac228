"""Compares stated figures with computed ones.

A difference in spelling must never pass for a refutation. So a stated figure is read as the type of the
computed one, and it is an error if it cannot be, or if it has a name that the function does not compute.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import inf, isinf, isnan
from typing import NamedTuple, TypeAlias

from learnability.spaces.errors import InputError
from learnability.spaces.files.cells import numbers
from learnability.spaces.files.toml import GROUPED, MaybeGrouped
from learnability.spaces.grammars import tidy
from learnability.verify.claims.figures.names import differ_in_spelling, matched
from learnability.verify.claims.figures.values import LowPrecision, Numbered, Unordered
from learnability.verify.core.results import to_jsonable

Number: TypeAlias = int | float | Fraction
FLOATING_POINT_ERROR = Fraction(1, 10**9)  # relative, as `markov` certifies


class NearMiss(InputError):
    """A stated figure differs from the computed one only by rounding or spelling."""


class Comparison(NamedTuple):
    """One figure, as stated and as computed."""

    name: str
    stated: object
    computed: object
    agrees: bool | None  # None if it could not be computed

    def __str__(self) -> str:
        if self.agrees is None:
            return f"{self.name} could not be computed"
        if self.agrees:
            return f"{self.name} = {shown(self.computed)}"
        computed, stated = shown(self.computed), shown(self.stated)
        if computed == stated:  # they differ in a later digit
            computed, stated = str(to_jsonable(self.computed)), str(to_jsonable(self.stated))
        return f"{self.name} is {computed}, not {stated}"


@dataclass(frozen=True)
class Comparer:
    """How closely figures must agree."""

    within: float | None  # the absolute tolerance, if the claim gives one
    relative: float | None  # the relative one; either may be met
    partial: bool  # whether a stated table may leave out entries of the computed one
    corrected: frozenset[str] = frozenset()  # figures whose true values the claim gives, so none is rounded

    def compare(
        self, stated: Mapping[str, object], computed: Mapping[str, object], prefix: str = ""
    ) -> Iterator[Comparison]:
        """Compare each stated figure with the computed one of the same name."""
        for key, computed_key in matched(stated, computed, prefix):
            name, figure, value = f"{prefix} {key}".strip(), stated[key], computed[computed_key]
            if (
                isinstance(figure, dict)
                and isinstance(value, dict)
                and self._covers(figure, value)
                and figure
            ):
                yield from self.compare(figure, value, name)
            else:
                yield Comparison(name, figure, value, self._agree(name, figure, value))

    def _covers(self, stated: dict[str, object], computed: dict[str, object]) -> bool:
        """Whether a stated table has the entries that it must. An empty one says that there are none."""
        return len(stated) == len(computed) or (self.partial and bool(stated))

    def _agree(self, name: str, stated: object, computed: object) -> bool | None:
        if computed is None or (isinstance(computed, float) and isnan(computed)):
            return None
        if isinstance(computed, Numbered) and isinstance(stated, list):
            return self._series_agrees(name, stated, computed)
        if isinstance(computed, dict):
            if not isinstance(stated, dict):
                raise _wrong_type(name, stated, "a table")
            entries = [comparison.agrees for comparison in self.compare(stated, computed, name)]
            return _all([*entries, self._covers(stated, computed)])
        if isinstance(computed, list):
            if not isinstance(stated, list):
                raise _wrong_type(name, stated, "a list")
            return self._lists_agree(name, stated, computed)
        if isinstance(computed, bool):
            if str(stated).lower() not in ("true", "false"):
                raise _wrong_type(name, stated, "true or false")
            return str(stated).lower() == str(computed).lower()
        if isinstance(computed, Decimal):
            return self._agree(name, stated, Fraction(computed) if computed.is_finite() else float(computed))
        if isinstance(computed, int | float | Fraction):
            return self._numbers_agree(name, stated, computed)
        if not isinstance(stated, str) and not (type(stated) is int and str(stated) == computed):
            raise _wrong_type(name, stated, "text, in quotes")
        if differ_in_spelling(str(stated), str(computed)) and name not in self.corrected:
            raise NearMiss(
                f"{name} is the text {computed!r}, which differs from {stated!r} only in spelling. "
                "Write it as computed or, if that difference is the refutation, give it under found."
            )
        return tidy(str(stated)) == tidy(str(computed))  # text is no number: the pattern 010 is not 10

    def _lists_agree(self, name: str, stated: list[object], computed: list[object]) -> bool | None:
        pairs = list(zip(stated, computed, strict=False))
        if pairs and isinstance(computed, Unordered):
            pairs = self._closest_pairs(name, stated, computed)
        return _all([*(self._agree(name, one, other) for one, other in pairs), len(stated) == len(computed)])

    def _closest_pairs(
        self, name: str, stated: list[object], members: Unordered
    ) -> list[tuple[object, object]]:
        """Pair items with a set's members, for the fewest wrong types, then differences, then doubts."""
        from scipy.optimize import linear_sum_assignment

        difference = len(stated) + 1  # costs more than a doubt about every item

        def cost(item: object, member: object) -> int:
            try:
                return {True: 0, None: 1, False: difference}[self._agree(name, item, member)]
            except NearMiss:
                return 1
            except InputError:
                return difference**2

        rows, columns = linear_sum_assignment([[cost(item, member) for member in members] for item in stated])
        return [(stated[row], members[column]) for row, column in zip(rows, columns, strict=True)]

    def _series_agrees(self, name: str, stated: list[object], computed: Numbered) -> bool | None:
        """Compare a list with the rows of a Series, and refuse one that is in the order of their labels."""
        agrees = self._lists_agree(name, stated, list(computed.values()))
        if agrees is False and self._lists_agree(
            name, stated, [computed[k] for k in sorted(computed, key=int)]
        ):
            raise _wrong_type(name, stated, "a table by label, or a list in the order of the Series' rows")
        return agrees

    def _numbers_agree(self, name: str, stated: object, computed: Number) -> bool:
        text = str(stated).strip().lower().replace("−", "-")
        if text.lstrip("+-") in ("inf", "infinity"):
            return computed == (-inf if text.startswith("-") else inf)
        try:
            if "," in text:
                text = repr(numbers([text], point_is_decimal=False)[0])
            wanted = Fraction(text)
        except (ValueError, ZeroDivisionError):
            raise _wrong_type(name, stated, 'a number, such as 0.5 or "1/2"') from None
        if isinstance(computed, float) and isinf(computed):
            return False
        error = abs((Fraction(str(computed)) if isinstance(computed, float) else computed) - wanted)
        is_doubtful = GROUPED.fullmatch(text) if isinstance(stated, str) else isinstance(stated, MaybeGrouped)
        if is_doubtful and error > abs(wanted) * 500:
            raise InputError(
                f"the point in {float(wanted):.3f}, for {name}, may mark thousands or decimals. "
                "Leave out a mark for thousands, or add a 0 to the decimals."
            )
        if self.within is None and self.relative is None:
            rounding = _rounding(text, wanted, computed, isinstance(stated, float))
            if 0 < error <= rounding and name not in self.corrected:
                raise NearMiss(
                    f"{name} is {to_jsonable(computed)}, which is {stated} only when it is rounded. "
                    "Say how close it must be with within or relative. "
                    "For no difference at all, write within = 0."
                )
            return error == 0
        absolute, relative = (Fraction(str(tolerance or 0)) for tolerance in (self.within, self.relative))
        return error <= max(absolute, relative * abs(wanted))


def _rounding(text: str, wanted: Fraction, computed: Number, is_float: bool) -> Fraction:
    """The greatest difference that the rounding of a stated decimal, or of floating point, explains."""
    relative = computed.error if isinstance(computed, LowPrecision) else FLOATING_POINT_ERROR
    arithmetic = relative * (abs(wanted) or 1) if isinstance(computed, float) else Fraction(0)
    if "/" in text or text in ("0", "1"):  # 0 and 1 say never and always
        return arithmetic
    digits = Decimal(text)
    place, without_zeros = int(digits.as_tuple().exponent), int(digits.normalize().as_tuple().exponent)
    if is_float and abs(digits) >= 1000:  # TOML reads 3.5e7 as 35000000.0, so its last zeros say nothing
        place = without_zeros
    elif place == 0:  # after two significant digits, the zeros of a whole number may only fill places
        place = min(without_zeros, max(0, digits.adjusted() - 1))
    return max(arithmetic, Fraction(10) ** place / 2)


def _all(outcomes: list[bool | None]) -> bool | None:
    """Whether every part of a figure agrees, or None if one could not be computed."""
    return None if None in outcomes else all(outcomes)


def _wrong_type(name: str, stated: object, expected: str) -> InputError:
    return InputError(
        f"the figure {name} is stated as {stated!r}, which the computed one cannot be. Write {expected}."
    )


def shown(figure: object) -> str:
    """A figure as a message shows it."""
    if isinstance(figure, list):
        return f"[{', '.join(map(shown, figure))}]"
    if isinstance(figure, dict):
        return f"{{{', '.join(f'{name} = {shown(value)}' for name, value in figure.items())}}}"
    return f"{figure:.6g}" if isinstance(figure, float | Decimal) else str(to_jsonable(figure))
