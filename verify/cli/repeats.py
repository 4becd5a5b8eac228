"""Refuses two values for an option that takes one, where click would silently keep the last."""

from copy import copy

import click


def refuse_repeats(command: click.Command, context: click.Context, arguments: list[str]) -> None:
    """Refuse two values for an option that takes one, by parsing as if every option took several."""
    collecting = copy(command)
    collecting.params = [copy(parameter) for parameter in command.params]
    for parameter in collecting.params:
        parameter.multiple = True
    given, _, _ = collecting.make_parser(context).parse_args(list(arguments))
    for option in command.params:
        takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
        if takes_one and len(set(given.get(option.name or "", ()))) > 1:
            message = f"{context.info_name} takes it once. Run it again for each."
            raise click.BadParameter(message, context, option)
