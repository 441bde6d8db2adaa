"""Things of one kind that a recipe names, such as materials."""

import pkgutil
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Generic, TypeVar

from synthgen.errors import SynthgenError

T = TypeVar("T")


class Shelf(Generic[T]):
    """Every module of `package` adds its own, so a new one is one new file."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._added: dict[str, T] = {}

    def add(self, name: str) -> Callable[[T], T]:
        def adding(item: T) -> T:
            self._added[name] = item
            return item

        return adding

    @cached_property
    def items(self) -> dict[str, T]:
        for module in pkgutil.iter_modules(import_module(self._package).__path__):
            import_module(f"{self._package}.{module.name}")
        return dict(sorted(self._added.items()))

    def weighed(self, setting: str, weights: Mapping[str, float]) -> list[tuple[T, float]]:
        if unknown := sorted(weights.keys() - self.items.keys()):
            raise SynthgenError(
                f"{setting}: none is called {unknown[0]:.40}; there are {', '.join(self.items)}"
            )
        return [(self.items[name], weight) for name, weight in weights.items()]
