"""Arguments that commands share, and options made from the same settings as a page's form."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from trainer.commands.common import PATH
from trainer.errors import reading

Command = Callable[..., None]
IN_A_FILE = ("consent", "questions")  # texts of several lines

row_id = click.IntRange(1, 2**31 - 1)
campaign_argument = click.argument("campaign_id", metavar="CAMPAIGN", type=row_id)
study_argument = click.argument("study_id", metavar="STUDY", type=row_id)


def settings_options(
    settings: type[BaseModel], *left_out: str, as_changes: bool = False, whose: str = ""
) -> Callable[[Command], Command]:
    """With `as_changes`, any option may be left out, and is then None.

    So it is with `whose`, which names their owner in the help. The model supplies the defaults.
    """

    def add_options(command: Command) -> Command:
        for name, field in reversed(settings.model_fields.items()):
            choices = [choice for choice in get_args(field.annotation) if isinstance(choice, str)]
            flag = name.replace("_", "-")
            how: dict[str, Any] = {"help": _help(field, whose) if whose else field.description}
            if name in IN_A_FILE:
                how = {"help": f"A text file. {how['help']}", "type": PATH}
                how["callback"] = _text_or(None if as_changes else field.default)
            elif as_changes or whose:
                how["default"] = None
            else:
                how |= {"required": True} if field.is_required() else {"default": field.default}
            if choices:
                how["type"] = click.Choice(choices)
            elif field.annotation is bool:
                how["is_flag"] = True
                flag += f"/--no-{flag}" * (as_changes or field.default is True)
            elif int in (field.annotation, *get_args(field.annotation)):
                how["type"] = int
            if name not in left_out:
                command = click.option(f"--{flag}", **how)(command)
        return command

    return add_options


def _help(field: FieldInfo, whose: str) -> str:
    default = "on" if field.default is True else field.default
    shown = f"  [default: {default}]" if default and isinstance(default, str | int | float) else ""
    return f"{whose}: {field.description or field.title}{shown}"


def _text_or(
    default: str | None,
) -> Callable[[click.Context, click.Parameter, Path | None], str | None]:
    def read(context: click.Context, option: click.Parameter, path: Path | None) -> str | None:
        if path is None:
            return default
        with reading(path):
            return path.read_text(encoding="utf-8-sig")

    return read
