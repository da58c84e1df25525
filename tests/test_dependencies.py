"""pyproject.toml names what the code imports, and nothing else."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
OWN = {"benchmarks", "collector", "examples", "tests", "trainer"}
LOADED_BY_SQLALCHEMY = {"psycopg"}


def names(*lists):
    return {canonicalize_name(Requirement(line).name) for lines in lists for line in lines}


def imported(*folders):
    modules = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - OWN
    packages -= {path.stem for path in (ROOT / "examples").glob("*.py")}
    providers = packages_distributions()
    return {canonicalize_name(providers.get(package, [package])[0]) for package in packages}


def test_the_packages_import_exactly_what_is_declared():
    features = [lines for extra, lines in EXTRAS.items() if extra != "dev"]
    declared = names(PROJECT["dependencies"], *features)
    assert imported("collector", "trainer") == declared - LOADED_BY_SQLALCHEMY


def test_the_dev_extra_has_all_that_the_repository_imports():
    assert Requirement(EXTRAS["dev"][0]).extras == EXTRAS.keys() - {"dev"}
    assert imported(*OWN) <= names(PROJECT["dependencies"], *EXTRAS.values())


def test_every_dependency_has_a_tested_version():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pinned = names(line for line in lines if not line.startswith("#"))
    assert names(PROJECT["dependencies"], *EXTRAS.values()) - pinned == {"facetalk"}
