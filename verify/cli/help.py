"""A command's help: its options in groups by purpose, and then an example."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any

import click

from learnability.verify.cli.repeats import refuse_repeats

LEARNER, TARGETS, HEARD = "The learner", "Targets and goals", "What is heard"
SEARCH, DEDUCTIVE, WEIGHTS = "Search learners", "Deductive learners and designs", "Learners with weights"
OUTPUT, FILES, RESOURCES = "Output", "Reading files", "Cores and time"
# The groups that come before a command's own options, and those that come after.
BEFORE = [LEARNER, SEARCH, DEDUCTIVE, WEIGHTS, TARGETS, HEARD]
AFTER = [OUTPUT, FILES, RESOURCES]


class GroupedOption(click.Option):
    """An option that the help lists under a heading that several commands share."""

    def __init__(self, *arguments: Any, group: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.group = group


def option(group: str, *names: str, **settings: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`click.option`, for an option of this group."""
    return click.option(*names, cls=GroupedOption, group=group, **settings)


class Command(click.Command):
    """A command with an `example`. The options that belong to no group stand under its own `heading`."""

    def __init__(self, *arguments: Any, example: str, heading: str = "Options", **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.example, self.heading = cleandoc(example), heading

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # as when a shell completes a line
            refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in [*BEFORE, self.heading, *AFTER]}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                own = OUTPUT if parameter is self.get_help_option(ctx) else self.heading
                groups[parameter.group if isinstance(parameter, GroupedOption) else own].append(record)
        for title, records in groups.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            for line in self.example.splitlines():  # which must not be wrapped
                formatter.write(f"  {line}\n")
