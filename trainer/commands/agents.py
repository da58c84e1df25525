"""Commands that train and evaluate agents."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from trainer import training
from trainer.commands.common import (
    PATH,
    device_option,
    json_option,
    quick_option,
    report,
    seed_option,
    templates_option,
)
from trainer.common.progress import progress_bars
from trainer.core.agent import agent_class
from trainer.core.game import user_named
from trainer.data.dataset import Split, load_dataset
from trainer.errors import reading
from trainer.language.templates import read_templates
from trainer.language.turns import read_turns
from trainer.language.values import with_listed_spelling
from trainer.runs import load_run
from trainer.settings import GAMES, OWN_CODE, USERS, TrainSettings, UserSettings, usual_user


def _fields(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if malformed := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"write NAME=VALUE, and not {malformed[0]!r}")
    return dict(each.split("=", 1) for each in given)


_AGENTS = [f"With the {game.usual_user} user: {', '.join(game.agents)}." for game in GAMES]
USER_OPTIONS = [
    click.option(
        "--user",
        callback=lambda _, __, name: user_named(name) if name else None,
        help=f"The simulated user: {', '.join(USERS)}, or your own as module:Class.",
    ),
    click.option(
        "--reward", type=click.Choice(["linear", "ndcg", "cascade", "flat"]), help="For a list."
    ),
    click.option("--success-reward", type=float, help="The largest reward, C."),
    click.option("--list-length", type=int, help="How far down a list the user looks, K."),
    click.option("--turn-reward", type=float, help="The reward for an answered question."),
    click.option("--quit-reward", type=float, help="The reward for a failure."),
    click.option("--patience", type=float, help="Question t is answered with this to the power t."),
    click.option("--max-turns", type=int, help="The user leaves if this turn is still a question."),
    click.option("--min-rating", type=float, help="Targets are pairs rated at least this."),
]


def user_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(USER_OPTIONS):
        command = option(command)
    return command


def _usual_user(agent: str) -> UserSettings:
    is_own = OWN_CODE.fullmatch(agent)
    return USERS[agent_class(agent).game.usual_user] if is_own else usual_user(agent)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@click.command()
@click.argument("dataset", type=PATH)
@templates_option
@click.option(
    "--turns", type=PATH, help="Real labelled turns, for the tracker that talks to people."
)
@click.option(
    "--agent",
    help=f"{' '.join(_AGENTS)} Or your own, as module:Class.  [default: posterior]",
)
@click.option(
    "--set",
    "config",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_fields,
    help="A field of the agent's config. Repeatable.",
)
@click.option("--out", type=PATH, required=True, help="The run folder to write.")
@quick_option
@click.option("--tracker", type=click.Choice(["matcher", "lstm"]), help="In place of the agent's.")
@click.option(
    "--algorithm",
    type=click.Choice(["actor-critic", "a3c", "policy-gradient"]),
    help="How a learned policy trains, in place of the agent's way.",
)
@click.option("--hide-seen", is_flag=True, default=None, help="Never list what a user has rated.")
@click.option(
    "--drop-refused/--keep-refused",
    default=None,
    help='Whether a yes-no user\'s "no" removes candidates.  [default: as published]',
)
@user_options
@click.option(
    "--parts", type=PATH, help="Keep trained parts in this folder, to reuse between runs."
)
@device_option
@seed_option
@json_option
def train(
    dataset: Path,
    templates: Path | None,
    turns: Path | None,
    out: Path,
    user: UserSettings | None,
    parts: Path | None,
    device: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a tracker, a recommender and a policy.

    The same command resumes an interrupted run.
    """
    given = _given(options)
    own = {name: given.pop(name) for name in TrainSettings.model_fields if name in given}
    with reading("options"):
        chosen = user or _usual_user(own.get("agent", ""))
        settings = TrainSettings(user=chosen.but(**given), **own)
    loaded, collected = load_dataset(dataset), read_templates(templates)
    ontology = loaded.catalog.ontology
    real = list(with_listed_spelling(read_turns(turns), ontology, turns, dataset)) if turns else []
    with progress_bars() as progress:
        run = training.train(loaded, out, settings, collected, progress, device, parts, real)
    dev = run.evaluate(dialogues=2000, split=Split.DEV, seed=settings.seed)
    report({"run": str(out), "seconds": sum(run.record.seconds.values()), **dev}, as_json)


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--dialogues",
    type=click.IntRange(min=1),
    help="How many.  [default: 20000; with the yes-no user, one for each pair]",
)
@click.option("--split", type=click.Choice(["test", "dev"]), default="test", help="Whose pairs.")
@user_options
@device_option
@seed_option
@json_option
def evaluate(
    run: Path,
    dialogues: int | None,
    split: str,
    user: UserSettings | None,
    device: str | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a run against simulated users, by default those it was trained for."""
    loaded = load_run(run, device)
    with reading("options"):
        settings = (user or loaded.record.settings.user).but(**_given(options))
    report(loaded.evaluate(settings, dialogues, Split(split), seed), as_json)
