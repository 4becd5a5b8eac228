"""The few modules of NLTK that read rules and draw trees, without the rest.

`import nltk` loads the whole toolkit and much of SciPy, which takes longer than most verdicts. So, unless
it is loaded already, these modules are imported under packages whose `__init__` has not run, and are then
taken out of `sys.modules`. A later `import nltk` gives the usual, complete package.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import SimpleNamespace

PACKAGES = ["nltk", "nltk.sem", "nltk.tree"]
MODULES = ["nltk.featstruct", "nltk.grammar", "nltk.sem.logic", "nltk.tree.tree", "nltk.tree.prettyprinter"]


@cache
def toolkit() -> SimpleNamespace:
    """`MODULES`, each by the last part of its name."""
    if "nltk" in sys.modules:
        return _imported()
    try:
        for package in PACKAGES:
            if spec := find_spec(package):
                sys.modules[package] = module_from_spec(spec)
        return _imported()
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]


def _imported() -> SimpleNamespace:
    return SimpleNamespace(**{name.rpartition(".")[2]: import_module(name) for name in MODULES})
