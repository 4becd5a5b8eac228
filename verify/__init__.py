"""What is true of a learner on a space. Each command of the command line is a function here.

They are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "acquire",
    "check",
    "describe",
    "export",
    "find",
    "fit",
    "init",
    "markov",
    "parse",
    "prove",
    "replay",
    "simulate",
    "synthesize",
    "trace",
    "triggers",
]

if TYPE_CHECKING:
    from learnability.verify.claims.check import check
    from learnability.verify.commands.acquire import acquire
    from learnability.verify.commands.describe import describe
    from learnability.verify.commands.export import export
    from learnability.verify.commands.find import find
    from learnability.verify.commands.fit import fit
    from learnability.verify.commands.init import init
    from learnability.verify.commands.markov import markov
    from learnability.verify.commands.parse import parse
    from learnability.verify.commands.prove import prove
    from learnability.verify.commands.replay import replay
    from learnability.verify.commands.simulate import simulate
    from learnability.verify.commands.synthesize import synthesize
    from learnability.verify.commands.trace import trace
    from learnability.verify.commands.triggers import triggers
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        package = "claims" if name == "check" else "commands"
        return getattr(import_module(f"{__name__}.{package}.{name}"), name)
