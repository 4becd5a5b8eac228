"""The definition of a design, by brute force on sets of strings. It shares no code with the product."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement

END = "end of the design"


def regex(pattern, names):
    """A pattern as a Python regular expression over a form whose every token ends in a space."""
    text = ""
    for word in re.findall(r"!\([^()]*\)|!?\w+|\{[^}]*\}|\S", pattern):
        if word[0] == "!":
            text += f"(?:(?!{regex(word[1:], names)})\\S+ )"
        elif word in names:
            text += f"(?:{regex(names[word], names)})"
        else:
            text += "(?:\\S+ )" if word == "." else f"(?:{word} )" if word[0].isalnum() else word
    return text


def matches(cue, form, names):
    if isinstance(cue, str):
        return bool(re.fullmatch(regex(cue, names), form + " "))
    if isinstance(cue, list):
        return all(matches(part, form, names) for part in cue)
    return cue(form) if callable(cue) else not matches(cue["not"], form, names)


def alike(groups, left, right, names):
    if callable(groups):
        return groups(left) == groups(right)
    return len(left.split()) == len(right.split()) and all(
        a == b or any(matches(group, a, names) and matches(group, b, names) for group in groups)
        for a, b in zip(left.split(), right.split(), strict=True)
    )


def occurs(cue, forms, names):
    if not is_pair(cue):
        return any(matches(cue, form, names) for form in forms)
    return any(
        alike(cue["same"], a, b, names) and not alike(cue["different"], a, b, names)
        for a, b in combinations([f for f in forms if matches(cue.get("both", ".*"), f, names)], 2)
    )


def is_pair(cue):
    return isinstance(cue, dict) and "same" in cue


def meets(branch, heard, names):
    """Whether these inputs, with their repeats, show a branch's cue as often as it asks."""
    cue = branch.seen or branch.unseen
    if is_pair(cue):
        return occurs(cue, set(heard), names)
    return sum(matches(cue, form, names) for form in heard) >= branch.at_least


def listed(value):
    return value if isinstance(value, list | tuple) else [value]


class Reference:
    """A state is (the values open for each narrowed parameter, the grammars left)."""

    def __init__(self, space, design, accept_supersets=False, heard=None):
        self.space, self.design, self.accept_supersets = space, design, accept_supersets
        self.languages = [frozenset(space.language(g)) for g in range(len(space))]
        self.heard = heard or self.languages  # for each target, its forms or `{form: chance}`
        self.start = ((), frozenset(range(len(space))))

    def goals(self, target):
        wanted = self.languages[target]
        return {
            g
            for g, has in enumerate(self.languages)
            if has == wanted or (self.accept_supersets and has > wanted)
        }

    def learned(self, target, left):
        return bool(left) and left <= self.goals(target)

    def knows(self, state, when):
        return all(p in dict(state[0]) and dict(state[0])[p] <= set(listed(v)) for p, v in when.items())

    def skips(self, state, step):
        return not any(self.knows(state, when) for when in listed(step.when))

    def names(self, state, step):
        """The pattern for each name, or None if a meta-cue of the step has no case."""
        names = {name: "|".join(tokens) for name, tokens in self.design.classes.items()}
        for name, cases in self.design.meta.items():
            fitting = [case["pattern"] for case in cases if self.knows(state, case["when"])]
            if name in repr([(b.seen, b.unseen) for b in step.branches]) and not fitting:
                return None
            names[name] = fitting[0] if fitting else None
        return names

    def fire(self, state, branch):
        values, left = dict(state[0]), state[1]

        def inside(g, table):
            return all(self.space.grammar(g)[p] in listed(v) for p, v in table.items())

        for p, v in branch.set.items():
            values[p] = values.get(p, frozenset(self.space.parameters[p])) & set(listed(v))
        for table in listed(branch.rule_out):
            left = {g for g in left if not inside(g, table)}
            for p, v in table.items() if len(table) == 1 else ():
                values[p] = values.get(p, frozenset(self.space.parameters[p])) - set(listed(v))
        return tuple(sorted(values.items())), frozenset(g for g in left if inside(g, branch.set))

    def due(self, step, heard, names):
        """The branches that are due if the wait ends on these inputs."""
        cued = [b for b in step.branches if not b.otherwise and meets(b, heard, names) == bool(b.seen)]
        return cued or [b for b in step.branches if b.otherwise]

    def can_win(self, step, branch, forms, names):
        """Whether some inputs make a `seen` branch due, with none due before the last of them."""
        if is_pair(branch.seen):
            return occurs(branch.seen, forms, names)
        showing = [form for form in forms if matches(branch.seen, form, names)]
        return bool(showing) and any(
            not any(b.seen and meets(b, before, names) for b in step.branches)
            for before in combinations_with_replacement(showing, branch.at_least - 1)
        )

    def enabled(self, step, forms, names):
        cued = [
            b
            for b in step.branches
            if (b.seen and self.can_win(step, b, forms, names))
            or (b.unseen and not occurs(b.unseen, forms, names))
        ]
        return cued or [b for b in step.branches if b.otherwise]

    def runs(self, target, state=None, at=0):
        """Each run in the limit, as a list of (step, branch or None, the grammars left after it)."""
        state = state or self.start
        if at == len(self.design.steps) or not state[1]:
            yield [(None, None, state[1])]
        elif self.skips(state, step := self.design.steps[at]):
            yield from self.runs(target, state, at + 1)
        elif step.compete:
            yield [(step, None, {g for g in state[1] if self.languages[g] >= set(self.heard[target])})]
        else:
            names = self.names(state, step)
            branches = [] if names is None else self.enabled(step, self.heard[target], names)
            yield from [[(step, None, state[1])]] * (not branches)
            for branch in branches:
                after = self.fire(state, branch)
                yield from ([(step, branch, after[1]), *rest] for rest in self.runs(target, after, at + 1))

    def first_wrong(self, target):
        """The name of the earliest step that goes wrong in any run, or None."""
        order = [step.name for step in self.design.steps] + [END]
        wrong = [
            next((step for step, _, left in run if not left & self.goals(target)), run[-1][0])
            for run in self.runs(target)
            if not self.learned(target, run[-1][2])
        ]
        return min((step.name if step else END for step in wrong), key=order.index, default=None)

    def figures(self, target, noise=0):
        """Exact success and inputs with the design's waits, by following every sequence of inputs."""
        weights = [Fraction(w) for w in self.space.form_weights(target)]
        chances = {f: w / sum(weights) for f, w in zip(self.space.language(target), weights, strict=True)}
        if isinstance(self.heard[target], dict):
            chances = self.heard[target]
        if noise and (strays := frozenset().union(*self.languages) - self.languages[target]):
            chances = {f: p * (1 - noise) for f, p in chances.items()} | dict.fromkeys(
                strays, noise / len(strays)
            )
        steps, goals = self.design.steps, self.goals(target)

        def mean(options):
            options = list(options)
            return tuple(sum(chance * figures[i] for chance, figures in options) for i in (0, 1))

        @cache
        def value(state, at, heard=(), count=0):
            left = state[1]
            ended = (Fraction(self.learned(target, left)), Fraction(0))
            if at == len(steps) or not left & goals:
                return ended
            step = replace(steps[at], wait=steps[at].wait or self.design.wait)
            if self.skips(state, step):
                return value(state, at + 1)
            if step.compete:
                if count == step.wait or len({self.languages[g] for g in left}) < 2:
                    return ended
                after = {f: frozenset(g for g in left if f in self.languages[g]) for f in chances}
                success, inputs = mean(
                    (p, value((state[0], after[f]), at, heard, count + 1)) for f, p in chances.items()
                )
                return success, inputs + 1
            if (names := self.names(state, step)) is None:
                return ended
            if all(branch.otherwise for branch in step.branches):
                return value(self.fire(state, step.branches[0]), at + 1)
            hopeful = any(b.seen and occurs(b.seen, chances, names) for b in step.branches)
            if not hopeful and (count == step.wait or not self.due(step, heard, names)):
                return ended
            options, stay = [], 0
            enough = max(b.at_least for b in step.branches)  # more repeats of a form make no difference
            for form, chance in chances.items():
                after = tuple(sorted((*heard, form))) if heard.count(form) < enough else heard
                due = self.due(step, after, names)
                due = due if count + 1 == step.wait else [b for b in due if b.seen]
                options += [(chance / len(due), value(self.fire(state, b), at + 1)) for b in due]
                if not due and count == step.wait and after == heard:
                    stay += chance
                elif not due:
                    options.append((chance, value(state, at, after, min(count + 1, step.wait))))
            success, inputs = mean(options)
            return success / (1 - stay), (inputs + 1) / (1 - stay)

        return value(self.start, 0)
