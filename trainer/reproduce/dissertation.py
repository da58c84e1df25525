"""The tables and figures of the dissertation's chapters 3 to 5."""

from statistics import fmean
from typing import Any

from trainer.core.parts import POLICY, TRACKER, PartCache, read_log
from trainer.evaluation.statistics import estimate
from trainer.language.corpus import CorpusStatistics, simulate_corpus
from trainer.language.schemas import PLAIN
from trainer.recommenders.base import Recommender
from trainer.recommenders.factorization import Bpr, ListRank
from trainer.recommenders.fm import PlainFactorizationMachine
from trainer.recommenders.probabilistic import NonPersonalizedRecommender, PersonalizedRecommender
from trainer.reproduce.experiments import MEASURES, Experiment, Group, Plan, comparison, measured
from trainer.reproduce.results import Cell, compare
from trainer.reproduce.sweeps import Sweep
from trainer.settings import USERS

AGENTS = {
    "MaxEnt@1": "maxent@1", "MaxEnt@2": "maxent@2", "MaxEnt@3": "maxent@3", "MaxEnt@4": "maxent@4",
    "MaxEnt Full": "maxent-full", "MaxEnt": "maxent", "CRM": "crm", "NPA": "npa", "PA": "pa",
}  # fmt: skip
RECOMMENDERS: dict[str, type[Recommender]] = {
    "FM": PlainFactorizationMachine,
    "ListRank-MF": ListRank,
    "BPR-MF": Bpr,
    "NPR": NonPersonalizedRecommender,
    "PR": PersonalizedRecommender,
}
CHAPTER_4, CHAPTER_5 = ["MaxEnt", "CRM"], ["NPA", "PA"]
WEAKER_TRACKERS = (0.5, 0.6, 0.7)  # joint accuracy on dev
LONGEST_SHOWN = 6  # turns, in figure 5.2


def _group(base: Sweep, rows: list[str], user: str, label: str = "", **changes: Any) -> Group:
    settings = base.but(user=USERS[user].but(**changes))
    agents = {row: AGENTS[row] for row in rows} | {name: name for name in base.own(settings.user)}
    return {label + row: settings.trials(agent=agent) for row, agent in agents.items()}


def _row(name: str, figures: dict[str, Any], keys: list[str]) -> list[Cell]:
    return [Cell(row=name, column=k.replace("_", " ").capitalize(), value=figures[k]) for k in keys]


def table_3_1(base: Sweep) -> Plan:
    def cells(cache: PartCache) -> list[Cell]:
        keys = ["users", "items", "ratings", "density"]
        return _row("Dataset", cache.data.dataset.describe(), keys)

    return Plan("The dataset", [], cells)


def figure_3_1(base: Sweep) -> Plan:
    def cells(cache: PartCache) -> list[Cell]:
        return [
            Cell(row="Dataset", column="Values", x=facet.name, value=len(facet.values))
            for facet in cache.data.ontology.facets
        ]

    return Plan("The number of values of each facet", [], cells, "bars")


def table_3_4(base: Sweep) -> Plan:
    def cells(cache: PartCache) -> list[Cell]:
        statistics = CorpusStatistics()
        for chunk in simulate_corpus(cache.data.dataset, cache.templates, PLAIN, base.seed):
            statistics.add(chunk)
        figures = statistics.figures()
        return _row("Corpus", figures, [key for key in figures if key != "collected_templates"])

    return Plan("The simulated corpus", [], cells)


def table_4_1(base: Sweep) -> Plan:
    rows = [row for row in AGENTS if row not in CHAPTER_5]
    failures = {"wrong_quit_rate": "Wrong quit", "low_rank_rate": "Low rank"}
    title = "CRM and the rule-based baselines, with the patient user"
    return comparison(title, [_group(base, rows, "patient")], measures=MEASURES | failures)


def table_4_5(base: Sweep) -> Plan:
    groups = [
        _group(base, CHAPTER_4, "patient", f"{label}: ", reward=label.lower())
        for label in ("NDCG", "Cascade")
    ]
    return comparison("Other ways of examining the list", groups, "A cascade page has 5 items.")


def table_4_6(base: Sweep) -> Plan:
    groups = [
        _group(base, CHAPTER_4, "patient", f"C={c}: ", success_reward=c) for c in (20, 30, 40, 50)
    ]
    return comparison("The largest reward, C", groups)


def table_4_7(base: Sweep) -> Plan:
    groups = [
        _group(base, CHAPTER_4, "patient", f"K={k}: ", list_length=k) for k in (20, 30, 40, 50)
    ]
    return comparison("The length of the list, K", groups)


def figure_4_3(base: Sweep) -> Plan:
    groups = [
        _group(base.but(tracker="lstm", tracker_accuracy=accuracy), CHAPTER_4, "patient")
        for accuracy in (*WEAKER_TRACKERS, None)
    ]

    def cells(cache: PartCache) -> list[Cell]:
        found = []
        for group in groups:
            trackers = [trial.parts(cache)[TRACKER] for trial in group["CRM"]]
            accuracy = fmean(max(read_log(tracker).curves["Tracker"]) for tracker in trackers)
            tables = {row: measured(trials, cache, MEASURES) for row, trials in group.items()}
            found += compare(tables, x=accuracy)
        return found

    trials = [trial for group in groups for row in group.values() for trial in row]
    note = "The weaker trackers are earlier checkpoints. Each has a CRM policy of its own."
    return Plan("The tracker's accuracy", trials, cells, "lines", "Joint accuracy on dev", note)


def table_5_1(base: Sweep) -> Plan:
    group: Group = {row: base.rankings(kind, agent="pa") for row, kind in RECOMMENDERS.items()}
    note = (
        "The first three rows ignore the dialogue. Items that a user has rated stay in the ranking."
    )
    return comparison("MRR@100 by the number of facets said", [group], note)


def table_5_2(base: Sweep) -> Plan:
    group = _group(base, [*CHAPTER_4, *CHAPTER_5], "impatient")
    return comparison("The agents, with the impatient user", [group])


def figure_5_2(base: Sweep) -> Plan:
    group = _group(base, CHAPTER_5, "impatient")

    def cells(cache: PartCache) -> list[Cell]:
        found = []
        for row, trials in group.items():
            table = measured(trials, cache, MEASURES)
            lengths = table.pop("Turns").clip(upper=LONGEST_SHOWN)
            for turns in sorted(set(lengths)):
                share = estimate(lengths == turns, table["user"]).mean
                found.append(Cell(row=row, column="Share of dialogues", x=turns, value=share))
                found += compare({row: table[lengths == turns]}, x=turns)
        return found

    x_label = f"Turns ({LONGEST_SHOWN} or more at the right)"
    trials = [trial for row in group.values() for trial in row]
    return Plan("Dialogues by their length", trials, cells, "lines", x_label)


def table_5_4(base: Sweep) -> Plan:
    groups = [
        _group(base, CHAPTER_5, "impatient", f"pc={patience:.2f}: ", patience=patience)
        for patience in (0.85, 0.75, 0.7)
    ]
    return comparison("The user's patience", groups)


def figure_5_3(base: Sweep) -> Plan:
    algorithms = {"Policy gradient": "policy-gradient", "A3C": "a3c", "Batched": "actor-critic"}
    runs = {
        (line, panel): base.trials(agent=AGENTS[panel], algorithm=algorithm)
        for panel in CHAPTER_5
        for line, algorithm in algorithms.items()
    }

    def cells(cache: PartCache) -> list[Cell]:
        curves = {
            key: [read_log(t.parts(cache)[POLICY]).curves["Policy"] for t in trials]
            for key, trials in runs.items()
        }
        return [
            Cell(row=line, column=f"{panel}: return on dev", x=rounds, value=fmean(scores))
            for (line, panel), by_seed in curves.items()
            for rounds, scores in enumerate(zip(*by_seed, strict=False))  # while all still train
            if rounds  # the untrained start would flatten the rest
        ]

    trials = [trial for row in runs.values() for trial in row]
    note = "A3C's processes race, so its curves alone differ from one run to the next."
    return Plan("Learning curves", trials, cells, "lines", "Rounds of training", note)


EXPERIMENTS: dict[str, Experiment] = {
    "table-3.1": table_3_1, "figure-3.1": figure_3_1, "table-3.4": table_3_4,
    "table-4.1": table_4_1, "table-4.5": table_4_5, "figure-4.3": figure_4_3,
    "table-4.6": table_4_6, "table-4.7": table_4_7, "table-5.1": table_5_1,
    "table-5.2": table_5_2, "figure-5.2": figure_5_2, "table-5.4": table_5_4,
    "figure-5.3": figure_5_3,
}  # fmt: skip
