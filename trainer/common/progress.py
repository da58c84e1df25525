"""How long jobs tell their caller how far they are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

# Called with the stage's name, the share of it that is done, and its latest figure on dev.
Progress = Callable[[str, float, float | None], None]


def quietly(stage: str, done: float, score: float | None) -> None:
    """The `Progress` that shows nothing."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A `Progress` that draws a bar for each stage on standard error."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as display:
        tasks: dict[str, bars.TaskID] = {}

        def show(stage: str, done: float, score: float | None) -> None:
            if stage not in tasks:
                tasks[stage] = display.add_task(stage, total=1, note="")
            display.update(tasks[stage], completed=done)
            if score is not None:
                display.update(tasks[stage], note=f"dev {score:.3f}")

        yield show
