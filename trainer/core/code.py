"""Imports a class by its name, and fingerprints the source that some code runs."""

import ast
import hashlib
import importlib.util
import inspect
import os
import re
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

from trainer.errors import InputError

T = TypeVar("T")
Code = Callable[..., object]  # a class or a function

_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
# These decide nothing that a part learns, or do so through values that its key holds.
_PASSED_OVER = ("trainer.settings", "trainer.errors", "trainer.common")
_STARTED = time.time()
_READ: dict[Path, tuple[object, str, list[str]]] = {}


def load_class(name: str, base: type[T]) -> type[T]:
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"{name}: {error}; run the command in its folder, or put that on PYTHONPATH"
        ) from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{name} is not a subclass of {base.__module__}.{base.__name__}")
    return found


def source_digest(*code: Code) -> str:
    """Of their modules, of what those import other than libraries, and of their TOML files."""
    waiting = [(each.__module__, Path(inspect.getfile(each))) for each in code]
    own = {"trainer", *(module.partition(".")[0] for module, _ in waiting)}
    digests: dict[Path, str] = {}
    while waiting:
        module, path = waiting.pop()
        if path not in digests:
            digests[path], imported = _as_loaded(module, path)
            waiting += [(name, file) for name in imported if (file := _file_of(name, own))]
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()


def _as_loaded(module: str, path: Path) -> tuple[str, list[str]]:
    """A module's digest and imports. An edit counts only once the module is loaded again."""
    spec = getattr(sys.modules.get(module), "__spec__", None)  # a reload makes a new one
    if path not in _READ or _READ[path][0] is not spec:
        source = path.read_bytes()
        names = re.findall(rb'"([\w-]+\.toml)"', source)
        files = [path, *filter(Path.exists, (path.with_name(name.decode()) for name in names))]
        content = b"".join(file.read_bytes() for file in files)
        if any(_STARTED < file.stat().st_mtime <= time.time() for file in files):
            content += os.urandom(16)  # it may have been loaded before that edit, so share nothing
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        imported = list(_imports(ast.parse(source), package))
        _READ[path] = spec, hashlib.sha256(content).hexdigest(), imported
    return _READ[path][1:]


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Names that may be modules."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _file_of(module: str, own: set[str]) -> Path | None:
    top, *inside = module.split(".")
    root = _root_of(top)
    if not root or module.startswith(_PASSED_OVER):
        return None
    if top not in own and any(map(root.is_relative_to, _INSTALLED)):
        return None
    stem = root.joinpath(*inside)
    return next(filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"]), None)


@cache
def _root_of(top: str) -> Path | None:
    """A top-level package's folder, or a module's path without its ending."""
    spec = importlib.util.find_spec(top)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    return Path(spec.origin).with_suffix("") if spec and spec.origin and spec.has_location else None
