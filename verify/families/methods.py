"""The choice between listing a space and working from its rule."""

from learnability.spaces.catalog import load_space
from learnability.spaces.errors import InputError
from learnability.spaces.space import Space, Unlisted
from learnability.spaces.symbolic.products import Product
from learnability.spaces.symbolic.space import SymbolicSpace


def listed_if_better(space: Space | Unlisted, symbolic: bool = False) -> Space | SymbolicSpace | Product:
    """The space as a list, unless it has a symbolic rule and is large, or the user asked for `symbolic`."""
    if isinstance(space, SymbolicSpace | Product) and (symbolic or not space.listable):
        return space
    listed = load_space(space)
    if symbolic:
        raise InputError(f"{listed.name} is a listed space, not a symbolic one. Leave out --symbolic.")
    return listed
