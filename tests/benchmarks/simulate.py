"""`simulate` on one core beside plain Python loops, and the times of stress spaces and barriers."""

import random
import time
from math import prod

from timing import process, report

from learnability import verify
from learnability.spaces import load_space
from learnability.spaces.catalog import built_in

LONGEST = 10**5


def to_jsonable(space, target):
    """The space as Python sets and lists, made before the clock starts."""
    languages = [set(space.language(g)) for g in range(len(space))]
    pairs = space.neighbours
    neighbours = [
        pairs.destination[pairs.indptr[g] : pairs.indptr[g + 1]].tolist() for g in range(len(space))
    ]
    settings = {tuple(row): g for g, row in enumerate(space.settings.tolist())}
    sizes = [len(values) for values in space.parameters.values()]
    return space.language(target), languages, neighbours, space.goals(target).tolist(), settings, sizes


def tla(forms, languages, neighbours, goals, *_, epsilon):
    g = random.randrange(len(languages))
    for heard in range(LONGEST):
        if goals[g]:
            return heard
        form = random.choice(forms)
        if form not in languages[g]:
            proposal = random.choice(neighbours[g])
            if form in languages[proposal] or random.random() < epsilon:
                g = proposal
    return LONGEST


def super_greedy(forms, languages, neighbours, goals, *_, epsilon):
    g = random.randrange(len(languages))
    for heard in range(LONGEST):
        if goals[g]:
            return heard
        form = random.choice(forms)
        if form not in languages[g]:
            parsing = [h for h in neighbours[g] if form in languages[h]]
            if parsing or random.random() < epsilon:
                g = random.choice(parsing or neighbours[g])
    return LONGEST


def variational(forms, languages, _, goals, settings, sizes, *, rate):
    assert len(settings) == prod(sizes)  # so that the chance of a grammar is the product of its weights
    goal_rows = [row for row, g in settings.items() if goals[g]]
    weights = [[1 / size] * size for size in sizes]
    for heard in range(1, LONGEST + 1):
        tried = tuple(random.choices(range(len(row)), row)[0] for row in weights)
        while tried not in settings:
            tried = tuple(random.choices(range(len(row)), row)[0] for row in weights)
        if random.choice(forms) in languages[settings[tried]]:
            weights = [
                [(1 - rate) * w + rate * (v == chosen) for v, w in enumerate(row)]
                for row, chosen in zip(weights, tried, strict=True)
            ]
            if sum(prod(map(list.__getitem__, weights, row)) for row in goal_rows) >= 0.98:
                return heard
    return LONGEST


def compare(name, target, learner, loop, runs, **options):
    """Only jobs with no local maxima are timed, so that neither side skips an input."""
    space = load_space(name)
    data, heard = to_jsonable(space, space.index(target)), []
    began = time.process_time()
    while time.process_time() - began < 1:
        heard.append(loop(*data, **options))
    slow = sum(heard) / (time.process_time() - began)
    verify.simulate(space, learner, target=target, runs=2, jobs=1, **options)  # loads the compiled code
    began = time.process_time()
    (found,) = verify.simulate(
        space, learner, target=target, runs=runs, inputs=LONGEST, jobs=1, **options
    ).targets
    mean = found.success * (found.inputs or 0) + (1 - found.success) * LONGEST
    fast = runs * mean / (time.process_time() - began)
    means = f"{sum(heard) / len(heard):,.0f} / {mean:,.0f}"
    job = ", ".join([learner, *(f"{key} {value}" for key, value in options.items())])
    return name, job, means, f"{slow / 1e6:.2f}", f"{fast / 1e6:.1f}", f"{fast / slow:.0f}×"


def build(name):
    function, began = built_in(name), time.process_time()
    space = function()
    return name, f"{len(space):,}", f"{len(space.forms):,}", f"{time.process_time() - began:.2f}"


if __name__ == "__main__":
    commands = [
        "simulate gibson-wexler --learner tla",
        "simulate stress-two-level --learner tla --runs 100",
        "prove stress-two-level --learner tla --barrier edge!=none",
        "markov stress-backward --learner tla --barrier edge!=none",
        "synthesize barriers stress-one-level --stages 2",
        "synthesize barriers stress-two-level --stages 1",
    ]
    process(*commands[0].split(), repeat=1)  # compiles the loops, if they are not cached
    timed = [(command, *process(*command.split(), repeat=1)[:2]) for command in commands]
    report(["Command", "Seconds", "MB"], [(f"`{c}`", f"{t:.1f}", f"{m:.0f}") for c, t, m in timed])
    random.seed(0)
    word_order = "spec=first,comp=final,v2=no"
    report(
        ["Space", "Learner", "Inputs a run, loop / ours", "Loop, M inputs/s", "Ours, M inputs/s", "Speed-up"],
        [
            compare("gibson-wexler", word_order, "tla", tla, 500_000, epsilon=0.01),
            compare("stress-one-level", "1 2 3 0", "tla", tla, 200_000, epsilon=1),
            compare("stress-two-level", "1 4 3 0 6 1", "tla", tla, 50_000, epsilon=0.01),
            compare("stress-two-level", "1 4 3 0 6 1", "super-greedy", super_greedy, 300_000, epsilon=1),
            compare("gibson-wexler", word_order, "variational", variational, 20_000, rate=0.02),
            compare("stress-one-level", "1 2 3 0", "variational", variational, 5000, rate=0.01),
        ],
    )
    spaces = ["stress-one-level", "stress-two-level", "stress-conflating", "stress-binary", "dresher"]
    report(["Space", "Grammars", "Forms", "Seconds to build"], map(build, spaces))
