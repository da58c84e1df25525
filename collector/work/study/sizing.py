"""How many dialogues it takes to tell two agents' success rates apart."""

import bisect
import math
from typing import TYPE_CHECKING

from scipy import special

from collector.work.study.settings import Design

if TYPE_CHECKING:  # `study size` needs no database
    from collector.models.studies import Study

ALPHA = 0.05
# Between one worker's dialogues with one agent, beyond what the worker brings to all agents. That
# part cancels out of a difference; not counting on it errs towards a larger study.
CORRELATION = 0.05
MOST_WORKERS = 10**8


def design_of(study: "Study") -> Design:
    return Design(agents=len(study.arms), dialogues_per_worker=study.campaign.bundle_size)


def power(design: Design, workers: int) -> float:
    """Of the results' test, which takes workers as its unit, at the strictest of Holm's levels."""
    each = design.dialogues_per_worker / design.agents
    rates = design.baseline, design.baseline + design.difference
    variance = sum(p * (1 - p) for p in rates) * (1 + max(each - 1, 0) * CORRELATION) / each
    critical = special.stdtrit(workers - 1, 1 - ALPHA / math.comb(design.agents, 2) / 2)
    shift = design.difference / math.sqrt(variance / workers)
    missed = special.nctdtr(workers - 1, shift, critical)
    return 1.0 if math.isnan(missed) else float(1 - missed)  # NaN: too small to compute


def workers_needed(design: Design) -> int:
    return bisect.bisect(range(MOST_WORKERS), design.power, lo=2, key=lambda n: power(design, n))


def size(design: Design) -> dict[str, int]:
    workers = workers_needed(design)
    return {"dialogues": workers * design.dialogues_per_worker, "workers": workers}


def smallest_difference(design: Design, dialogues: int) -> float | None:
    """To a thousandth, the least that so many dialogues detect. None if they detect nothing."""
    workers = dialogues // design.dialogues_per_worker
    steps = [step / 1000 for step in range(1, int(1000 * (1 - design.baseline)) + 1)]

    def chance(difference: float) -> float:
        return power(design.model_copy(update={"difference": difference}), workers)

    place = bisect.bisect(steps, design.power, key=chance) if workers > 1 else len(steps)
    return steps[place] if place < len(steps) else None


def size_table(design: Design) -> dict[float, dict[str, int]]:
    """Sizes for the design's own difference and for some usual ones."""
    differences = sorted({0.05, 0.1, 0.15, 0.2, design.difference})
    return {
        difference: size(design.model_copy(update={"difference": difference}))
        for difference in differences
        if design.baseline + difference <= 1
    }
