"""A study's results: each agent with people and with simulated users, and each pair's test."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from collector.models.studies import Study
from collector.work.study.measures import (
    LABELS,
    Difference,
    Figure,
    difference,
    figures,
    holm,
    measures,
)
from collector.work.study.outcomes import outcomes

FEW_WORKERS = 10  # below this, cluster-robust intervals are too narrow


@dataclass(frozen=True)
class AgentResult:
    name: str
    run: str  # its fingerprint
    dialogues: int  # that count
    endings: dict[str, int]  # of all its dialogues
    people: dict[str, Figure]
    simulated: dict[str, Figure]


@dataclass(frozen=True)
class Comparison:
    agent: str
    against: str
    differences: dict[str, Difference]  # p-values by Holm's method, among a measure's comparisons


@dataclass(frozen=True)
class Results:
    dialogues: int
    workers: int
    left_out: int  # dialogues of stopped workers
    measures: dict[str, str]  # name -> what it is called
    agents: list[AgentResult]
    comparisons: list[Comparison]


def results_of(study: Study) -> Results:
    every = outcomes(study)
    counted = every[every["counted"]]
    agents = [
        AgentResult(
            name=arm.name,
            run=arm.run.fingerprint,
            dialogues=len(own := counted[counted["agent"] == arm.name]),
            endings={
                str(ending): count
                for ending, count in every["ending"][every["agent"] == arm.name]
                .value_counts()
                .items()
            },
            people=figures(own, "worker", study.questions),
            simulated={name: Figure(**figure) for name, figure in arm.simulated.items()},
        )
        for arm in study.arms
    ]
    asked = {f"question_{number}": text for number, text in enumerate(study.questions, 1)}
    return Results(
        dialogues=len(counted),
        workers=counted["worker"].nunique(),
        left_out=int(every["stopped"].sum()),
        measures=LABELS | asked,
        agents=agents,
        comparisons=_compare(counted, [arm.name for arm in study.arms], study.questions),
    )


def _compare(counted: pd.DataFrame, agents: list[str], questions: list[str]) -> list[Comparison]:
    pairs = [Comparison(later, earlier, {}) for earlier, later in itertools.combinations(agents, 2)]
    for name, column in measures(counted, questions).items():
        own = {agent: column[counted["agent"] == agent] for agent in agents}
        gaps = [difference(own[p.agent], own[p.against], counted["worker"]) for p in pairs]
        adjusted = holm([1 if gap is None or gap.p_value is None else gap.p_value for gap in gaps])
        for pair, gap, p_value in zip(pairs, gaps, adjusted, strict=True):
            if gap:
                tested = gap.p_value is not None
                pair.differences[str(name)] = replace(gap, p_value=p_value) if tested else gap
    return pairs


def written(measure: str, number: float, signed: bool = False) -> str:
    """A difference of rates is in points."""
    sign = "+" * signed
    if measure.endswith("_rate"):
        return f"{100 * number:{sign}.1f}{'%' * (not signed)}".replace("-", "−")
    return f"{number:{sign}.2f}".replace("-", "−")


def written_p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def line(measure: str, figure: Figure) -> str:
    signed = isinstance(figure, Difference)
    text = written(measure, figure.mean, signed)
    if figure.low is not None and figure.high is not None:
        text += (
            f" ({written(measure, figure.low, signed)} to {written(measure, figure.high, signed)})"
        )
    if isinstance(figure, Difference) and figure.p_value is not None:
        text += f", {written_p(figure.p_value)}"
    return text


def in_words(results: Results) -> dict[str, object]:
    """For a terminal."""

    def lines(found: Mapping[str, Figure]) -> dict[str, str]:
        return {results.measures[name]: line(name, figure) for name, figure in found.items()}

    return {
        "dialogues": results.dialogues,
        "workers": results.workers,
        "agents": {
            agent.name: {
                "endings": agent.endings,
                "with people": lines(agent.people),
                "simulated": lines(agent.simulated),
            }
            for agent in results.agents
        },
        "differences": {
            f"{pair.agent} less {pair.against}": lines(pair.differences)
            for pair in results.comparisons
        },
    }
