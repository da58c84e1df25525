"""A turn with the default agent: from Python, in a terminal, in the dashboard and in a study."""

import html
import random
import re
import secrets
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import inputs
from benchmarks.bench import Bench, Figures
from benchmarks.measuring import Failed, percentiles, run, timed
from benchmarks.web import Browser, Installation, Server, at_once
from trainer.common import storage
from trainer.core.run_record import KIND
from trainer.data.dataset import load_dataset

PEOPLE = 50
PAUSE_SECONDS = 1, 5  # before each message of a person in a crowd
CHATS = 30  # timed, where one person chats alone


def scripts(trained: Path, count: int) -> list[list[str]]:
    """Chats of ten messages, each about a random item, with every kind of move."""
    catalog, rng = load_dataset(trained / "dataset").catalog, random.Random(0)

    def script() -> list[str]:
        item, other = rng.randrange(catalog.n_items), rng.randrange(catalog.n_items)
        values = [value for held in catalog.values_of(item).values() for value in held]
        first, second, third = rng.choices(values, k=3)
        facet = rng.choice(catalog.ontology.facets)
        return [
            f"Hello, I am looking for something {first} for this weekend",
            rng.choice([second, "I don't mind"]),
            f"anything but {rng.choice(facet.values)} please",
            "what do you recommend?",
            rng.choice(["why the first one?", f"what is the {facet.label} of the second one?"]),
            rng.choice(["more like the second", "not the first one", "show me others"]),
            f"I also liked {catalog.titles[other]}",
            f"actually make it {third[:-1]}",
            "hmm, my cousin never agrees with me on these things",
            "recommend something",
        ]

    return [script() for _ in range(count)]


def python(bench: Bench) -> Figures:
    from trainer.chat.conversation import Chat
    from trainer.chat.messages import ChatState
    from trainer.runs import load_run

    trained, seconds = inputs.trained_run(bench), []
    chats = scripts(trained, CHATS)
    with timed() as loading:
        chat = Chat(load_run(trained))
    with timed() as cost:
        for script in chats:
            state = ChatState()
            for text in script:
                started = time.perf_counter()
                state, _ = chat.respond(state, text)
                seconds.append(time.perf_counter() - started)
    return {"loading": loading, "turns": _per_turn(seconds, cost)}


def terminal(bench: Bench) -> Figures:
    """From starting the command to the end of a chat of ten messages."""
    trained = inputs.trained_run(bench)
    return run("trainer", "chat", trained, stdin="\n".join(scripts(trained, 1)[0]))[1]


def http(bench: Bench) -> Figures:
    """One person without a pause, 50 who pause as people do, and 50 without a pause."""
    trained, installation = inputs.trained_run(bench), Installation(bench.scratch)
    installation.command("add", "run", trained)
    password, chats = installation.new_password(), scripts(trained, CHATS + 3 * PEOPLE)
    with installation.served() as server:
        researcher = Browser(server).log_in(password).open("/runs/1")

        def chat(pause: Callable[[], None]) -> list[float]:
            own = researcher.hidden | {"form_key": secrets.token_hex()}  # or it would be a repeat
            browser = Browser(server, researcher.cookie).open("/runs/1/chats", own)
            for text in chats.pop():
                pause()
                if "did not answer" in browser.submit(text=text).page:
                    raise Failed(f"the agent did not answer {text!r}")
            return browser.seconds[1:]

        return _alone_and_in_a_crowd(server, chat)


def study(bench: Bench) -> Figures:
    """The same for a study's workers, who answer the agent's questions until it shows a list."""
    trained, installation = inputs.trained_run(bench), Installation(bench.scratch / "home")
    rival = bench.scratch / "rival"
    with storage.writing_folder(rival, KIND) as draft:  # a study needs two runs that differ
        shutil.copytree(trained, draft, dirs_exist_ok=True)
        (draft / "copy").touch()
    for name, folder in {"first": trained, "second": rival}.items():
        installation.command("add", "run", folder, "--name", name)
    words = "--name", "Benchmark", "--contact", "nobody", "--simulated-dialogues", 100
    installation.command("study", "create", "first", "second", *words, "--dialogues", 2000)
    link = installation.open_link(1)
    with installation.served() as server:

        def chat(pause: Callable[[], None]) -> list[float]:
            browser = Browser(server).open(link, {}).submit(action="consent").submit()
            wanted = re.findall(r"<dd>(.*?)<", browser.page)
            browser.seconds.clear()
            while 'name="text"' in browser.page:
                pause()
                browser.submit(text=f"I would like {html.unescape(random.choice(wanted))}")
                if "did not answer" in browser.page:
                    raise Failed("the agent did not answer")
            return browser.seconds

        return _alone_and_in_a_crowd(server, chat)


def _alone_and_in_a_crowd(
    server: Server, chat: Callable[[Callable[[], None]], list[float]]
) -> Figures:
    """`chat` holds one, calls its argument before each message, and returns the turns' times."""

    def pause() -> None:
        time.sleep(random.uniform(*PAUSE_SECONDS))

    def measure(people: int, chats: int, wait: Callable[[], None] = lambda: None) -> Figures:
        with timed(server.pid) as cost:
            turns = at_once(lambda _: [t for _ in range(chats) for t in chat(wait)], range(people))
        return _per_turn([turn for own in turns for turn in own], cost)

    return {
        "50 at a new server": measure(PEOPLE, 1),  # which has yet to load the run
        "alone": measure(1, CHATS),
        "50 who pause": measure(PEOPLE, 1, pause),
        "50 who do not": measure(PEOPLE, 1),
    }


def _per_turn(seconds: list[float], cost: Figures) -> Figures:
    cpu_ms = 1000 * cost["cpu_seconds"] / len(seconds)
    return {"turns": len(seconds), **percentiles(seconds), "cpu_ms": cpu_ms, **cost}
