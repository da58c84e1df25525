"""Options and output that all commands share, the collector's included."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seed of every random choice."
)
device_option = click.option("--device", help="cpu, cuda, ...  [default: a GPU if there is one]")
quick_option = click.option("--quick", is_flag=True, help="Train briefly, for a first look.")
templates_option = click.option(
    "--templates", type=PATH, help="A collected template set; starter templates fill its gaps."
)


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, ensure_ascii=False))


def report(figures: Mapping[str, Any], as_json: bool) -> None:
    """Print `figures` as one JSON document, or as aligned lines for people."""
    if as_json:
        print_json(figures)
    else:
        click.echo("\n".join(_lines(figures, indent="")))


def _lines(figures: Mapping[str, Any], indent: str) -> list[str]:
    lines = []
    width = max(map(len, figures), default=0)
    for name, figure in figures.items():
        label = name if indent else name.replace("_", " ")
        if not isinstance(figure, Mapping):
            lines.append(f"{indent}{label:<{width}}  {_readable(figure)}")
        elif figure:
            lines += [indent + label, *_lines(figure, indent + "  ")]
    return lines


def _readable(figure: Any) -> str:
    match figure:
        case bool():
            return "yes" if figure else "no"
        case int():
            return f"{figure:,}"
        case float():
            return f"{figure:,.4g}" if abs(figure) < 1000 else f"{figure:,.0f}"
        case (float() as low, float() as high):
            return f"{_readable(low)} to {_readable(high)}"
    return str(figure)
