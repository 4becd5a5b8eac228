"""What the supergrammars generate and parse (sections 6.1, 6.2, 6.4 and 6.5, and the Appendix)."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from learnability.spaces.catalog import load_space
from learnability.spaces.cubes import Cubes
from learnability.spaces.space import Space
from learnability.spaces.supergrammars import read_space, read_supergrammar, superparser_of
from learnability.spaces.supergrammars.languages import generated_forms, longest_form
from learnability.verify.commands.parse import parse

PRINTED = Path(__file__).with_name("appendix_as_printed.fcfg")


def _pairs(space: Space) -> set[tuple[int, str]]:
    return {(g, form) for g in range(len(space)) for form in space.language(g)}


def agreement(space: str, printed: bool = False) -> dict[str, object]:
    """Compare a space's supergrammar with its generator, on every grammar and every string of any length."""
    listed = load_space(space)
    assert listed.supergrammar
    derived = read_space(PRINTED if printed else listed.supergrammar)
    wanted, got = _pairs(listed), _pairs(derived)
    return {"pairs_too_many": len(got - wanted), "pairs_missing": len(wanted - got)}


def printed_parser() -> dict[str, object]:
    """What the printed rules accept when, as in the thesis's parser, only features constrain them."""
    space, grammar = load_space("six-parameter"), read_supergrammar(PRINTED)
    unlabelled = replace(grammar, rules=tuple(replace(rule, label=None) for rule in grammar.rules))
    cubes = Cubes(space.parameters, space.settings)
    accepted = generated_forms(unlabelled, cubes, longest_form(unlabelled)).keys()
    return {
        "rules": len(grammar.rules),
        "too_many": len(accepted - set(space.forms)),
        "missing": len(set(space.forms) - accepted),
        "accepts_subj_verb_verb": "Subj Verb Verb" in accepted,
    }


@cache
def parses() -> dict[str, object]:
    """Counts of parses with the repaired rules."""
    space = load_space("six-parameter")
    parser, careless = superparser_of(space), superparser_of(space, inconsistent=True)
    counts = {form: parser.count(form) for form in space.forms}
    without_v2 = space.having("v2=no")
    unused = 0
    for form in space.forms:
        used = [values for values, _ in parser.diagram.combinations(parser.parse_counts(form))]
        parameters_used = [any(rivals & values for values in used) for rivals in parser.coding.rivals]
        if not all(parameters_used):
            unused += 1
    sizes = [
        sum(not rule.label or rule.label in space.grammar(g).items() for rule in parser.grammar.rules)
        for g in range(len(space))
    ]
    return {
        "parses": sum(counts.values()),
        "forms_with_one_parse": list(counts.values()).count(1),
        "fewest_without_v2": min(n for form, n in counts.items() if space.parsers(form)[without_v2].any()),
        "forms_without_an_impossible_parse": sum(careless.count(form) == n for form, n in counts.items()),
        "forms_that_reject_both_values": unused,
        "rules": len(parser.grammar.rules),
        "at_most_twice_any_one_grammar": len(parser.grammar.rules) <= 2 * min(sizes),
    }


def forced(space: str, form: str) -> dict[str, object]:
    """How many parses a form has, and the values that all of them force."""
    found = parse(space, form, trees=0)
    return {"parses": found.parses, "forced": [f"{p}={value}" for p, value in found.forced.items()]}
