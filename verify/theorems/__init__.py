"""Statements about all spaces, and the ways to check them."""

from learnability.verify.theorems.checking import check_theorem
from learnability.verify.theorems.logic.first_order import FirstOrder
from learnability.verify.theorems.logic.model import Model, remembered
from learnability.verify.theorems.logic.truth import Form, Grammar, Parameter, Subspace, Truth, all_of, any_of
from learnability.verify.theorems.report import Report
from learnability.verify.theorems.statement import Statement, Theorem, provided, theorem

__all__ = [
    "FirstOrder",
    "Form",
    "Grammar",
    "Model",
    "Parameter",
    "Report",
    "Statement",
    "Subspace",
    "Theorem",
    "Truth",
    "all_of",
    "any_of",
    "check_theorem",
    "provided",
    "remembered",
    "theorem",
]
