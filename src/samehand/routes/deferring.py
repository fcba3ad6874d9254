"""Imports an SDK without the thousands of classes that describe its other APIs.

A package's `__init__` imports all of its modules. Here it runs only when one of its names is first
used, so the package is still whole for anyone who needs it.
"""

import importlib
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


class _DeferringLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        names, run = vars(module), super().exec_module
        running: set[int] = set()

        def whole() -> dict[str, Any]:
            # The package may look up its own names while it runs.
            if (thread := threading.get_ident()) not in running:
                running.add(thread)
                try:
                    run(module)
                finally:
                    running.discard(thread)
                for name, hook in hooks.items():
                    if names.get(name) is hook:
                        names.pop(name, None)
            return names

        def find(name: str) -> Any:
            # Tools ask every loaded module for its __version__ or the like.
            is_probe = name.startswith("__") and name != "__all__"
            if not is_probe and name in whole():
                return names[name]
            if (own := names.get("__getattr__", find)) is not find:
                return own(name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        hooks = {"__getattr__": find, "__dir__": lambda: list(whole())}
        names.update(hooks)


class _DeferringFinder:
    def __init__(self, within: str) -> None:
        self._within = f"{within}."

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if f"{name}.".startswith(self._within) else None
        if spec and spec.submodule_search_locations and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _DeferringLoader(name, spec.loader.path)
            return spec
        return None


def import_deferring(name: str, unused: str) -> ModuleType:
    """Import `name`, and put off the package `unused` and the packages in it."""
    if name in sys.modules:
        return importlib.import_module(name)
    finder, before = _DeferringFinder(unused), set(sys.modules)
    sys.meta_path.insert(0, finder)
    try:
        return importlib.import_module(name)
    except (ImportError, AttributeError):
        # A circle of imports may hold only in the package's own order.
        for loaded in set(sys.modules) - before:
            if loaded.startswith(f"{name}."):
                del sys.modules[loaded]
    finally:
        sys.meta_path.remove(finder)
    return importlib.import_module(name)
