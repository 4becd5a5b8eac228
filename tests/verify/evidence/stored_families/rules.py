from learnability.spaces.symbolic import SymbolicSpace


def rule(grammar, form):
    return (form["order"] == grammar["comp"]) & ((form["subject"] == "yes") | (grammar["drop"] == "yes"))


nested = SymbolicSpace(
    {"comp": ["first", "final"], "drop": ["no", "yes"]},
    {"order": ["first", "final"], "subject": ["no", "yes"]},
    rule,
    name="nested",
)
