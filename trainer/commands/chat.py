"""Commands that talk to a trained agent."""

import sys
from pathlib import Path

import click

from trainer.chat.messages import Reply
from trainer.chat.opening import open_chat
from trainer.commands.common import PATH, print_json, seed_option
from trainer.core.talker import Dialogue, Message, read_dialogues
from trainer.errors import InputError
from trainer.runs import load_run


@click.command()
@click.argument("run", type=PATH)
@click.option("--as", "user", help="Chat as this user of the dataset.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each line read.")
@seed_option
def chat(run: Path, user: str | None, as_json: bool, seed: int) -> None:
    """Talk to a trained agent, a line a turn. The same lines always get the same replies."""
    loaded = load_run(run)
    talker = open_chat(loaded)
    reply = talker.reply(Dialogue(user=user))
    prompt = "> " if sys.stdin.isatty() and not as_json else ""
    if not as_json:
        click.echo(f"{reply.text}\n{prompt}", nl=False)
    for line in sys.stdin:
        reply = talker.reply(Dialogue(turns=[reply.message, Message(speaker="user", text=line)]))
        shown = Reply.of(reply, loaded.data.catalog)
        if as_json:
            print_json(shown.model_dump())
            continue
        click.echo(shown.reply)
        for place, item in enumerate(shown.items, 1):
            click.echo(f"  {place}. {item.title}")
        if shown.suggestions:
            click.secho(f"  ({' | '.join(shown.suggestions)})", dim=True)
        click.echo(prompt, nl=False)


@click.command()
@click.argument("run", type=PATH)
@click.argument("dialogues", type=PATH)
@click.option("--count", type=click.IntRange(min=1), default=50, help="How many items to rank.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)  # it prints nothing else
def reply(run: Path, dialogues: Path, count: int) -> None:
    """Print the agent's reply to each dialogue in a file, as a line of JSON."""
    read, loaded = read_dialogues(dialogues), load_run(run)
    talker = open_chat(loaded)
    for place, dialogue in read:
        # A recorded dialogue's user is seldom one of the dataset's, and is then a newcomer.
        if dialogue.user not in loaded.data.dataset.user_index:
            dialogue.user = None
        try:
            print_json(talker.reply(dialogue, count).model_dump())
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
