"""Pickling a job with the user's code and data as this process holds them.

Pickle sends a function, a class or a module as its name, and the receiver imports that. It would then miss
a global that the program has set, and see a file that was edited since. So whatever is the user's own goes
by value, and only installed libraries go by name. Code whose copy is seen to act otherwise is refused.
"""

import dis
import pickle
import sys
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from enum import EnumType
from functools import cached_property, lru_cache, partial
from io import BytesIO
from threading import RLock
from types import CodeType, FunctionType, ModuleType
from typing import Any, BinaryIO, NamedTuple

import cloudpickle

CACHED_FUNCTION = type(lru_cache(abs))
MODULE_HEADER = ("__name__", "__package__", "__path__", "__file__")
IMPORT_MACHINERY = ("__builtins__", "__loader__", "__spec__")

_registering = RLock()  # cloudpickle has one registry for all threads


def dump_job(job: object, packages: Set[str], may_copy: bool) -> tuple[bytes, list[type]]:
    """Pickle a job, with these top-level packages by value. Also give the classes that went by value.

    Without `may_copy`, a job that holds any of the user's code is refused.
    """
    pickler = _JobPickler(stream := BytesIO(), packages, may_copy)
    with _registering, _registered(packages):
        pickler.dump(job)
        pickler.dump(pickler.classes)
    return stream.getvalue(), pickler.classes


def load_job(payload: bytes) -> tuple[Any, list[type]]:
    """Unpickle a job, and this process's copies of the classes that came by value."""
    unpickler = pickle.Unpickler(BytesIO(payload))
    return unpickler.load(), unpickler.load()


def dump_result(result: object, classes: list[type]) -> bytes:
    """Pickle a result, in which the job's classes go as their positions.

    If one went back by value, cloudpickle would replace the methods of the caller's class with copies, which
    no longer see the globals of their module.
    """
    positions = {id(kind): position for position, kind in enumerate(classes)}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if id(value) in positions:
                return _class_at, (positions[id(value)],)
            return super().reducer_override(value)

    Pickler(stream := BytesIO(), pickle.HIGHEST_PROTOCOL).dump(result)
    return stream.getvalue()


def load_result(payload: bytes, classes: list[type]) -> Any:
    """Unpickle a result, with the caller's own classes in the place of the worker's copies."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return partial(found, classes=classes) if found is _class_at else found

    return Unpickler(BytesIO(payload)).load()


class _Call:
    """An object that is unpickled as the value of `function(*arguments)`."""

    def __init__(self, function: Callable[..., object], *arguments: object):
        self._call = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._call


class _EndOfClass(NamedTuple):
    """A mark that is pickled after the attributes of a class."""

    kind: type


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle's pickler, with what it lacks for a copy of a user's module to act as the original does."""

    def __init__(self, stream: BinaryIO, packages: Set[str], may_copy: bool):
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.classes: list[type] = []
        self._packages, self._may_copy = packages, may_copy
        self._unfinished: set[type] = set()  # the classes whose attributes are being pickled
        self._modules: dict[int, _Call] = {}  # by the `id` of their globals

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if not self._may_copy and isinstance(value, FunctionType | type) and self._is_users(value.__module__):
            raise pickle.PicklingError(f"{value.__name__} is the user's own")
        if not self._unfinished.isdisjoint(kind.__mro__):  # a set would file it before it has its `__hash__`
            raise pickle.PicklingError(f"the class {kind.__name__} refers to an object of its own")
        if kind is _EndOfClass:
            self._unfinished.remove(value.kind)
            return tuple, ()
        if kind is CodeType:
            _require_plain_code(value)
        elif kind is cached_property:  # in Python 3.11 it holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        elif kind is CACHED_FUNCTION and self._is_users(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        elif issubclass(kind, ModuleType) and self._is_users(value.__name__):
            contents = {name: each for name, each in vars(value).items() if name not in IMPORT_MACHINERY}
            return _first, (self._module_of(vars(value)),), contents
        elif kind is FunctionType:  # cloudpickle would part its globals from its module's attributes
            self.globals_ref[id(value.__globals__)] = _Call(vars, self._module_of(value.__globals__))
        reduced = super().reducer_override(value)
        if issubclass(kind, type) and reduced is not NotImplemented:
            return self._copied_class(value, reduced)
        return reduced

    def _copied_class(self, kind: type, reduced: tuple[Any, ...]) -> tuple[Any, ...]:
        """What cloudpickle makes of a class, with a mark after its attributes."""
        if len(reduced) < 3:  # a built-in type
            return reduced
        _require_plain_class(kind)
        self.classes.append(kind)
        self._unfinished.add(kind)
        make, arguments, attributes, *rest = reduced
        return make, arguments, _Call(_first, attributes, _EndOfClass(kind)), *rest

    def _is_users(self, module: str) -> bool:
        return module == "__main__" or module not in sys.modules or module.partition(".")[0] in self._packages

    def _module_of(self, namespace: dict[str, Any]) -> _Call:
        """The one new module that will hold the copies of these globals."""
        if id(namespace) not in self._modules:
            header = {name: namespace[name] for name in MODULE_HEADER if name in namespace}
            self._modules[id(namespace)] = _Call(_new_module, header)
        return self._modules[id(namespace)]


@contextmanager
def _registered(packages: Set[str]) -> Iterator[None]:
    """Within this block, cloudpickle sends the functions and classes of these packages by value."""
    known = cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in packages - known]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _require_plain_code(code: CodeType) -> None:
    """Refuse code that can reach a value without naming it, or that may have kept a hash.

    Only the globals that it names are sent, and texts have other hashes in another process.
    """
    ways = {"globals", "eval", "exec"}.intersection(code.co_names)
    if "hash" in code.co_names and code.co_name != "__hash__":
        ways.add("hash")
    if ways:
        ways &= {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    if {"sys", "modules"}.issubset(code.co_names):
        ways.add("sys.modules")
    ways |= {"__subclasses__"}.intersection(code.co_names)
    if ways:
        raise pickle.PicklingError(f"{code.co_name} uses {min(ways)}")


def _require_plain_class(kind: type) -> None:
    """Refuse a class whose copy would run the user's code as it is made, or would lack a part."""
    is_plain = "__init_subclass__" not in vars(kind) and not issubclass(kind, type)
    if isinstance(kind, EnumType):  # only the names and values of its members are sent
        members: list[Any] = list(kind.__members__.values())
        has_more = any(not name.startswith("_") for member in members for name in vars(member))
        has_methods = not {"__init__", "__new_member__", "__hash__"}.isdisjoint(vars(kind))
        is_plain = is_plain and len(members) == len(kind) and not (has_more or has_methods)
    if not is_plain:
        raise pickle.PicklingError(f"the class {kind.__name__} cannot be copied")


def _new_module(header: dict[str, Any]) -> ModuleType:
    module = ModuleType("")
    vars(module).update(header)
    return module


def _first(value: object, *others: object) -> object:
    return value


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _class_at(position: int, classes: list[type]) -> type:
    return classes[position]
