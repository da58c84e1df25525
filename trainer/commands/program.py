"""The command line's frame, for both packages: commands load when they are called."""

import gc
import io
import sys
from collections import UserDict
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

import click

from trainer.errors import InputError


class Entry(NamedTuple):
    command: str  # as "module:name"
    summary: str  # for the list in `--help`, which must not load the module


class _LoadedOnUse(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        gc.disable()  # looking for garbage takes a quarter of the time of the imports
        try:
            return resolve_name(self.data[name].command)
        finally:
            gc.enable()


class LazyGroup(click.Group):
    """Imports only the command that is called, so that modules import what they need at the top."""

    def __init__(self, name: str, entries: Mapping[str, Entry], **settings: Any) -> None:
        super().__init__(name, _LoadedOnUse(entries), **settings)
        self.summaries = sorted((name, entry.summary) for name, entry in entries.items())

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(self.summaries)


class Program(LazyGroup):
    """A command line that speaks UTF-8 in any locale and reports bad input in one line."""

    def __init__(self, name: str, entries: Mapping[str, Entry], **settings: Any) -> None:
        context = {"show_default": True, "max_content_width": 100}
        super().__init__(name, entries, context_settings=context, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has seen enough
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error
