"""Feature structures as flat, hashable graphs, and their unification.

A term is an integer: a negative one names an atom, and any other is the position of a node. A node is
None for a variable without a value, or its (feature, term) pairs in order of feature. A graph has
several roots, so that one graph holds all the categories of a rule with the variables that they share.
Nodes are numbered in the order they are met, so graphs that differ only in names of variables are equal.
"""

from typing import NamedTuple, TypeAlias

from learnability.spaces.limits import within

Term: TypeAlias = int
Node: TypeAlias = tuple[tuple[int, Term], ...] | None


class Graph(NamedTuple):
    """The feature structures of one or more categories, which may share nodes."""

    roots: tuple[Term, ...]
    nodes: tuple[Node, ...]


def canonical(roots: tuple[Term, ...], nodes: list[Node], bound: dict[Term, Term]) -> Graph:
    """The graph that these roots reach, with each `bound` term replaced and the nodes renumbered."""
    numbers: dict[Term, Term] = {}
    met: list[Term] = []

    def number(term: Term) -> Term:
        while term in bound:
            term = bound[term]
        if term >= 0 and term not in numbers:
            numbers[term] = len(met)
            met.append(term)
        return numbers.get(term, term)

    first = tuple([number(root) for root in roots])
    kept: list[Node] = []
    for term in met:  # the list grows as it is read
        node = nodes[term]
        if node is not None:
            node = tuple([(feature, value if value < 0 else number(value)) for feature, value in node])
        kept.append(node)
    within("nodes in a feature structure", len(kept), "Check for a rule that nests a feature without end.")
    return Graph(first, tuple(kept))


def unify_next(rule: Graph, category: Graph) -> Graph | None:
    """Unify the next symbol of a rule, which is its second root, with a category, and drop that root.

    The result is None if the two clash.

    >>> rule = Graph((0, 1), (((7, 2),), ((7, 2),), None))  # A[f=?x] -> B[f=?x]
    >>> unify_next(rule, Graph((0,), (((7, -1),),)))  # B[f=atom]
    Graph(roots=(0,), nodes=(((7, -1),),))
    """
    shift, nodes = len(rule.nodes), list(rule.nodes)
    for node in category.nodes:  # these are numbered after the rule's
        if node:
            node = tuple([(feature, term if term < 0 else term + shift) for feature, term in node])
        nodes.append(node)
    bound: dict[Term, Term] = {}
    pairs = [(rule.roots[1], shift)]
    while pairs:
        left, right = pairs.pop()
        while left in bound:
            left = bound[left]
        while right in bound:
            right = bound[right]
        if left == right:
            continue
        if left >= 0 and nodes[left] is None:
            bound[left] = right
        elif right >= 0 and nodes[right] is None:
            bound[right] = left
        elif left < 0 or right < 0:
            return None
        else:
            merged = dict(nodes[left] or ())
            for feature, term in nodes[right] or ():
                pairs.append((merged.setdefault(feature, term), term))
            nodes[left], bound[right] = tuple(sorted(merged.items())), left
    return canonical(rule.roots[:1] + rule.roots[2:], nodes, bound)
