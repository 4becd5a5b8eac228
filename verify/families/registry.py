"""Which family a learner belongs to. A new family needs its own folder, and one line here."""

from pkgutil import resolve_name
from typing import TypeVar

from learnability.learners.runs import Learner, behaves_as
from learnability.verify.families.analysis import Analysis

L = TypeVar("L", bound=Learner)

# From a class in `learners` to its analysis in this package, which is imported on first use.
FAMILIES = {
    "search.SearchLearner": "search.analysis:SearchAnalysis",
    "maturation.Maturational": "maturation.analysis:MaturationAnalysis",
    "enumeration.Enumeration": "enumeration.analysis:EnumerationAnalysis",
    "deductive.Deductive": "deduction.analysis:DeductionAnalysis",
    "designs.design.Design": "designs.analysis:DesignAnalysis",
    "states.StateLearner": "states.analysis:StateAnalysis",
    "variational.WeightLearner": "variational.analysis:VariationalAnalysis",
}


def analysis_of(learner: L) -> Analysis[L]:
    """The analysis of the learner's family or, if it belongs to none, the one that only runs it.

    A subclass that overrides `run`, or any other method, is not of its parent's family.
    """
    for kind in type(learner).__mro__:
        name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("learnability.learners.")
        if name in FAMILIES and behaves_as(learner, kind):
            family: type[Analysis[L]] = resolve_name(f"{__package__}.{FAMILIES[name]}")
            return family(learner)
    return Analysis(learner)
