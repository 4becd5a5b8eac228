"""CoLAG, large files and `fit`, as whole processes, and how they grow at ten times the usual size."""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import process, report

from learnability.spaces import load_space
from learnability.spaces.files.table_writer import write_table

ROWS = 3_081_164  # as many as the CoLAG lab's flat file has
LOAD = "import sys; from learnability.spaces import load_space; load_space(sys.argv[1], format=sys.argv[2])"


def write_files(folder):
    rng, colag, stress = random.Random(0), load_space("colag"), load_space("stress-two-level")
    write_table(colag, folder / "colag.csv")
    header, *rows = (folder / "colag.csv").read_text().splitlines()
    rows += rng.sample(rows, ROWS - len(rows))
    rng.shuffle(rows)

    def write(name, *parts):
        with (folder / name).open("w") as file:
            file.writelines(f"{line}\n" for part in parts for line in part)

    write("tenth.csv", [header], rows[: ROWS // 10])
    write("table.csv", [header], rows)
    write("weighted.csv", [f"{header},weight"], (f"{row},{rng.random() + 0.001:.9f}" for row in rows))
    parts = ((row[:25:2], *row[26:].split(" ", 1)) for row in rows)
    write("flat.txt", (f"{b}\t{f:3}\t{p:50}\t{f'(CP {p})':200}\t{int(b, 2)}\t0\t0" for b, f, p in parts))
    write_table(load_space("stress-one-level:syllables=3"), folder / "tenth.xlsx")
    write_table(load_space("stress-one-level"), folder / "table.xlsx")
    for size in (100_000, 1_000_000):
        write(f"corpus-{size}.txt", rng.choices(colag.language(colag.index("english")), k=size))
    for size in (100, 1000):  # each is a mixture of two languages, so that it has a conflict
        pairs = ((k, rng.randrange(len(stress))) for k in range(size) for _ in range(2))
        lines = (f"l{k},[{form}]" for k, g in pairs for form in rng.sample(stress.language(g), 31))
        write(f"languages-{size}.csv", ["language,form"], lines)


def measured(job, target, *arguments, **options):
    seconds, megabytes, _ = process(*arguments, **options)
    return [job, f"{seconds:.2f}", f"{megabytes:.0f}", target]


def main(folder):
    write_files(folder)

    def load(job, name, target="", format="table"):
        return measured(
            job, target, "-c", LOAD, folder / name, format, program=sys.executable, repeat=1, codes=(0,)
        )

    def command(text, target="", **options):
        arguments = [folder / word if "." in word else word for word in text.split()]
        return measured(f"`{text}`", target, *arguments, **options)

    process("export", "gibson-wexler", "-o", folder / "small.csv", repeat=1)
    headers = ["job", "seconds", "MB", "target"]
    stated = [
        command("describe colag", "5 s, 1 GB"),
        command("triggers colag", "10 s"),
        command("prove colag --learner tla", "10 s, 1 GB"),
        command("prove colag --learner olfo", "30 s, 1 GB"),
        command("prove colag --learner tla --propose any"),
        command("markov colag --learner tla --propose any --jobs 1", repeat=1),
        command("prove small.csv --learner tla", "1 s"),
        command("export colag -o out.csv"),
        load(f"load {ROWS:,} shuffled rows", "table.csv", "10 s, 1 GB"),
        load("the same, each with its own weight", "weighted.csv", "10 s, 1 GB"),
        load("the same, in the lab's flat form", "flat.txt", "10 s, 1 GB", "colag"),
    ]
    report(headers, stated)
    growth = [
        load(f"load {ROWS // 10:,} shuffled rows", "tenth.csv"),
        stated[7],
        load("load a workbook of 2,940 rows", "tenth.xlsx"),
        load("load a workbook of 26,460 rows", "table.xlsx"),
        *(command(f"fit colag corpus-{size}.txt", repeat=1) for size in (100_000, 1_000_000)),
        *(command(f"fit stress-two-level languages-{size}.csv", repeat=1) for size in (100, 1000)),
        *(command(f"describe stress-two-level:syllables={n}", repeat=1) for n in (6, 10)),
        command("export clark:n=40 -o out.csv", "refused at once", codes=(2,)),
        command("describe stress-two-level:syllables=30", "refused at once", codes=(2,)),
    ]
    report(headers, growth)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
