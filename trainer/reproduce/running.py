"""Runs experiments, side by side on the machine's cores or a cluster's, and writes their report."""

import socket
import tomllib
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from pathlib import Path

from trainer.common.progress import Progress, quietly
from trainer.core.agent import agent_for
from trainer.core.code import source_digest
from trainer.core.parts import PartCache
from trainer.core.processes import process_pool
from trainer.core.tensors import DatasetTensors, choose_device
from trainer.data.dataset import Dataset, Split, load_dataset
from trainer.errors import InputError, reading
from trainer.language.templates import read_templates
from trainer.reproduce import default_agent, dissertation, elicitation, metrics, multi_round, regret
from trainer.reproduce.cluster import Cluster
from trainer.reproduce.experiments import Plan
from trainer.reproduce.report import write_report
from trainer.reproduce.results import Cell, Result
from trainer.reproduce.sweeps import Sweep
from trainer.reproduce.trials import Trial

EXPERIMENTS = dissertation.EXPERIMENTS | default_agent.EXPERIMENTS
EXPERIMENTS |= multi_round.EXPERIMENTS
EXPERIMENTS |= regret.EXPERIMENTS | elicitation.EXPERIMENTS | metrics.EXPERIMENTS
SETS = {"dissertation": [*dissertation.EXPERIMENTS], "all": [*EXPERIMENTS]} | multi_round.SETS
PUBLISHED = tomllib.loads((resources.files(__package__) / "published.toml").read_text("utf-8"))
SOURCES = {"movielens": "MovieLens-1M", "yelp": "the Yelp Challenge data"}


@dataclass(frozen=True)
class Bench:
    """Where the inputs and the trained parts are: all that another process needs to know."""

    dataset: Path
    templates: Path | None
    out: Path
    device: str | None

    def for_any_node(self) -> "Bench":
        """With paths and a device that do not depend on where a process was started."""
        templates = self.templates and self.templates.resolve()
        device = choose_device(self.device).type
        return Bench(self.dataset.resolve(), templates, self.out.resolve(), device)

    def part_cache(self, on_cpu: bool = False) -> PartCache:
        device = choose_device("cpu" if on_cpu else self.device)
        data = DatasetTensors(load_dataset(self.dataset), device)
        return PartCache(data, read_templates(self.templates), self.out / "parts")


def reproduce(
    names: list[str],
    bench: Bench,
    quick: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = quietly,
    seeds: int | None = None,
    ray: str | None = None,
    own_agents: tuple[str, ...] = (),
) -> list[Result]:
    """Make the named tables and figures. Whatever `bench.out` holds already is not made again.

    Trials run in `jobs` processes, or on the cluster whose head is at `ray`.
    """
    names = [name for given in names for name in SETS.get(given, [given])]
    if unknown := [name for name in names if name not in EXPERIMENTS]:
        raise InputError(f"no experiment {unknown[0]!r}; choose {', '.join(EXPERIMENTS | SETS)}")
    base = Sweep(quick=quick, seed=seed, seeds=seeds, own_agents=own_agents)
    cache = bench.part_cache(on_cpu=True)
    device = choose_device(bench.device)
    plans = {name: EXPERIMENTS[name](base) for name in names}
    trials = list(dict.fromkeys(trial for plan in plans.values() for trial in plan.trials))
    agents = {trial.settings.agent for trial in trials}.union(*(p.agents for p in plans.values()))
    if absent := [name for name in own_agents if name not in agents]:
        raise InputError(f"{absent[0]}: none of these experiments compares agents in its game")
    # Read now, so that an edit during the trials does not make this process train them again.
    source_digest(Trial, *(agent_for(trial.settings) for trial in trials))
    # Trials that share a part wait for each other, so start with those that share least.
    firsts = {trial.shared: trial for trial in reversed(trials)}
    trials.sort(key=lambda trial: trial not in firsts.values())
    with reading(bench.out):
        bench.out.mkdir(parents=True, exist_ok=True)
    pool: Executor
    if ray:
        pool, bench = Cluster(ray, device), bench.for_any_node()
    else:
        pool = process_pool(jobs or (None if device.type == "cpu" else 1))
    with pool:
        try:
            running = [pool.submit(_run_trial, bench, trial) for trial in trials]
            progress("Trials", 0, None)
            for count, finished in enumerate(as_completed(running), 1):
                finished.result()
                progress("Trials", count / len(trials), None)
        finally:
            pool.shutdown(cancel_futures=True)
    results = [_result(name, plan, cache, base) for name, plan in plans.items()]
    write_report(results, bench.out, order=list(EXPERIMENTS))
    return results


_own_cache = lru_cache(Bench.part_cache)  # a process keeps its trackers and their readings


def _run_trial(bench: Bench, trial: Trial) -> None:
    if not bench.out.is_dir():  # the node would train into a folder that nobody reads
        raise InputError(f"{bench.out}: not seen from {socket.gethostname()}; nodes must share it")
    trial.measure(_own_cache(bench, trial.settings.algorithm == "a3c"))


def _result(name: str, plan: Plan, cache: PartCache, base: Sweep) -> Result:
    dataset, cells = cache.data.dataset, plan.cells(cache)
    notes = [plan.note, _add_published(name, cells, dataset)]
    collected = sum(template.source == "collected" for template in cache.templates.templates)
    first, *later = sorted({trial.settings.seed for trial in plan.trials}) or [base.seed]
    dialogues = plan.trials[0].dialogues(cache) if plan.trials else 0
    setup = [
        f"{dataset.about.source}, {dataset.catalog.n_items:,} items ({dataset.fingerprint})",
        f"{collected:,} collected templates" if collected else "model-written starter templates",
        f"seeds {first} to {later[-1]}, pooled" if later else f"seed {first}",
        *([f"{dialogues:,} test dialogues for each trial"] if dialogues else []),
        *(["quick training, short of a plateau"] if base.quick else []),
    ]
    return Result(
        name=name,
        title=plan.title,
        form=plan.form,
        x_label=plan.x_label,
        notes=[note for note in notes if note],
        setup="; ".join(setup),
        cells=cells,
    )


def _add_published(name: str, cells: list[Cell], dataset: Dataset) -> str:
    """Fill in the published figures, and say what they are comparable with."""
    if name not in PUBLISHED:
        return ""
    own = next(
        (source for source in SOURCES if dataset.about.source.lower().startswith(source)), ""
    )
    source = own if own in PUBLISHED[name] else "yelp"
    for row, figures in PUBLISHED[name][source].items():
        for cell, figure in zip((c for c in cells if c.row == row), figures, strict=False):
            cell.published = figure
    if source == own:
        return f"Published on {SOURCES[source]}, with other templates and facets: a reference only."
    unrated = not dataset.pairs[Split.TRAIN].has_ratings
    return f"An analogue: published on {SOURCES[source]}, which has other items and facets." + (
        " Without ratings, every pair is positive and the FM samples negatives." * unrated
    )
