"""What the text of a first-order theory means in a finite model, so that its axioms can be checked.

The text is the very one that z3 gets. On a concrete model a sentence comes out true or false, and the OLFO is
the real learner. On a bounded one it comes out as a term over every space of a shape.
"""

import re
from functools import cache
from itertools import combinations, product

from learnability.verify.theorems import Form, Grammar, Module, Parameter, Subspace
from learnability.verify.theorems.logic.truth import FALSE, TRUE, all_of, any_of, truth

MADE = ("defined", "least", "greatest", "hull", "count", "witness")  # the kinds of symbol that a theory makes
SHAPES, OF_VALUES = {}, {}


@cache
def parse(text):
    """The terms in a text, as nested tuples."""
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        elif token == ")":
            closed = tuple(stack.pop())
            stack[-1].append(closed)
        else:
            stack[-1].append(token)
    return stack[0]


def words(term):
    return {term} if isinstance(term, str) else set().union(*map(words, term))


def free_names(term):
    """The variables and constants that are free in a term."""
    if isinstance(term, str):
        return {term} if re.fullmatch(r"[xc?]\d+", term) else set()
    bound = words(term[1]) if term[0] == "exists" else set()
    return set().union(*map(free_names, term)) - bound


def subspace(values):
    kept = tuple(map(frozenset, values))
    return Subspace(str([sorted(each) for each in kept]), 0, kept)


def subsets(size):
    return [kept for n in range(size + 1) for kept in combinations(range(size), n)]


class Hull:
    """The values of some grammars, which may be unknown."""

    def __init__(self, name, members):
        self.name, self.members = name, members


class Meaning:
    def __init__(self, theory, model):
        self.s, self.known = model, {}
        self.models = [model, *filter(None, [model._after])]
        self.languages = re.findall(r"declare-fun (generates\d+)", " ".join(theory.signature.lines))
        self.definitions = {
            symbol: (key.split()[0], parse(key.partition("] ")[2])) for key, symbol in theory.symbols.items()
        }
        self.domains = {
            "Grammar": list(zip(model.combinations, model.legal, strict=True)),
            "Parameter": [(p, TRUE) for p in model.elements(Parameter)],
            "Module": [(m, TRUE) for m in model.elements(Module)],
            "Subspace": [(subspace(values), TRUE) for values in product(*map(subsets, model.sizes))],
            "Form": [(f, f.present) for f in {f.name: f for s in self.models for f in s._forms}.values()],
        }

    def __call__(self, sentence, given):
        """The truth of a sentence, given an element for each constant."""
        return self.value(parse(sentence)[0], given)

    def value(self, term, given):
        if isinstance(term, str):
            return given[term] if term in given else self.apply(term, [])
        head, *parts = term
        if head == "exists":
            return self.some(term, given)
        values = (self.value(part, given) for part in parts)
        if head in ("and", "or"):
            return all_of(values) if head == "and" else any_of(values)
        return ~next(values) if head == "not" else self.apply(head, list(values))

    def some(self, term, given):
        """The truth of a quantified term. One that is about values alone is shared with other spaces."""
        if id(term) not in SHAPES:  # `parse` keeps every term alive
            kinds = {word.rstrip("0123456789") for word in words(term)}
            SHAPES[id(term)] = sorted(free_names(term)), not kinds & {"generates", *MADE}
        names, about_values = SHAPES[id(term)]
        shared = about_values and self.s.known and not any(isinstance(given[name], Hull) for name in names)
        known = OF_VALUES.setdefault(tuple(self.s.settings), {}) if shared else self.known
        key = (id(term), *[given[name].name for name in names])
        if key not in known:
            known[key] = self.s.abbreviated(any_of(self.instances(*term[1:], given)))
        return known[key]

    def instances(self, binders, body, given):
        names, sorts = zip(*binders, strict=True)
        for chosen in product(*(self.domains[sort] for sort in sorts)):
            elements, exist = zip(*chosen, strict=True)
            yield all_of(exist) & self.value(body, given | dict(zip(names, elements, strict=True)))

    def apply(self, symbol, arguments):
        s = self.s
        match symbol, *arguments:
            case "=", a, b:
                return truth(a.name == b.name if isinstance(a, Form) else a == b)
            case "value", g, p:
                return s.settings[g.number][p.number]
            case "allows", Hull(members=members), p, v:
                return s.some(lambda g: s.settings[g.number][p.number] == v and members(g))
            case "allows", c, p, v:
                return truth(v in c.values[p.number])
            case "within", Hull(members=members), g:
                return s.every_parameter(lambda p: s.some(lambda h: s.agree(g, h, p) & members(h)))
            case "natural", Hull(members=members):
                return s.some(members)
            case "natural", c:
                return truth(all(c.values))
            case "<" | "<=", a, b:
                return s.fewer(a, b) if symbol == "<" else ~s.fewer(b, a)
            case ("true" | "false",):
                return TRUE if symbol == "true" else FALSE
        if symbol in self.languages:
            side, (g, f) = self.languages.index(symbol), arguments
            return FALSE if f.generators[side] is None else self.models[side].generates(g, f)
        if symbol not in self.definitions:  # a word of the vocabulary, such as `within`
            return getattr(s, symbol)(*arguments)
        kind, definition = self.definitions[symbol]
        own = {"least": 1, "greatest": 1, "witness": len(definition) - 2}.get(kind, 0)
        parameters, rest = arguments[: len(arguments) - own], arguments[len(arguments) - own :]
        key = (symbol, *(each.name for each in parameters))
        if key not in self.known:
            self.known[key] = self.defined(kind, definition, {f"?{n}": e for n, e in enumerate(parameters)})
        return self.known[key](*rest)

    def defined(self, kind, definition, given):
        """What a symbol that the theory made stands for, as a function of its remaining arguments."""
        s = self.s

        def formula(*binders_and_body):
            *binders, body = binders_and_body
            names = [name for name, _ in binders]
            return lambda *elements: self.value(body, given | dict(zip(names, elements, strict=True)))

        if kind == "least":
            base, link = formula(*definition[:2]), formula(*definition[2:])
            if definition[0][1] == Grammar.__name__:
                return s.reach(base, link)
            return s.descend(lambda c, d: link(d, c))
        if kind == "greatest":
            t = given[definition[3][1]]
            if definition[1] == "true":
                return lambda g: s.remains(t, g)
            return s.remaining(t, formula(*definition[:2]))
        test = formula(*definition)
        if kind == "witness":
            candidates = [element for element, _ in self.domains[definition[-2][1]]]
            return lambda *others: next((k for k in candidates if test(*others, k)), candidates[0])
        if kind == "hull":
            value = Hull(str((definition, [each.name for each in given.values()])), test)
        else:
            value = test() if kind == "defined" else test  # a count is the test of the forms that it counts
        return lambda: value
