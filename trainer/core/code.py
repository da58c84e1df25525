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
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from trainer.errors import InputError

T = TypeVar("T")
Code = Callable[..., object]  # a class or a function

_INSTALLED = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
# These decide nothing that a part learns, or do so through values that its key holds.
_PASSED_OVER = ("trainer.settings", "trainer.errors", "trainer.common")
_STARTED = time.time()


class _Source(NamedTuple):
    spec: object  # of the loaded module; a reload makes a new one
    digest: str
    statements: str  # a digest that comments and layout do not change
    imports: list[str]


_READ: dict[Path, _Source] = {}


def load_class(name: str, base: type[T]) -> type[T]:
    module, _, wanted = name.partition(":")
    try:
        names = vars(importlib.import_module(module))
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
            cause = f"{error}; run the command in its folder, or put that on PYTHONPATH"
        else:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.name == "<module>"][:1]
            cause = "".join(f"{frame.filename}, line {frame.lineno}: " for frame in own)
            cause += f"{type(error).__name__}: {error}"
        raise InputError(f"{name}: {cause}") from error
    classes = {n: x for n, x in names.items() if isinstance(x, type) and issubclass(x, base)}
    if wanted not in classes:
        defined = ", ".join(n for n, x in classes.items() if x.__module__ == module) or "none"
        raise InputError(
            f"{name} is not a subclass of {base.__module__}.{base.__name__}; {module} has {defined}"
        )
    return classes[wanted]


def source_digest(*code: Code) -> str:
    """Of their modules, of what those import other than libraries, and of their TOML files."""
    digests = sorted(source.digest for source in _sources(code).values())
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def own_modules(code: Code) -> dict[str, str]:
    """A digest of each module outside Facetalk that `code` runs."""
    if code.__module__.startswith("trainer."):
        return {}
    found = _sources([code]).items()
    return {name: each.statements for name, each in found if name.partition(".")[0] != "trainer"}


def _sources(code: Sequence[Code]) -> dict[str, _Source]:
    waiting = [(each.__module__, Path(inspect.getfile(each))) for each in code]
    own = {"trainer", *(module.partition(".")[0] for module, _ in waiting)}
    found: dict[str, _Source] = {}
    while waiting:
        module, path = waiting.pop()
        if module not in found:
            found[module] = source = _as_loaded(module, path)
            waiting += [(name, file) for name in source.imports if (file := _file_of(name, own))]
    return found


def _as_loaded(module: str, path: Path) -> _Source:
    """An edit counts only once the module is loaded again."""
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if path not in _READ or _READ[path].spec is not spec:
        tree = ast.parse(source := path.read_bytes())
        names = re.findall(rb'"([\w-]+\.toml)"', source)
        files = [path, *filter(Path.exists, (path.with_name(name.decode()) for name in names))]
        content = b"".join(file.read_bytes() for file in files)
        if any(_STARTED < file.stat().st_mtime <= time.time() for file in files):
            content += os.urandom(16)  # it may have been loaded before that edit, so share nothing
        plain = b"" if module.startswith("trainer.") else ast.unparse(tree).encode()
        digest, statements = (hashlib.sha256(each).hexdigest() for each in (content, plain))
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        _READ[path] = _Source(spec, digest, statements, list(_imports(tree, package)))
    return _READ[path]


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
