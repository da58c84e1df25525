"""The dissertation's protocol with a person: questions, then one list (sections 4.4.2, 5.4.3).

A dialogue is a batch of one, stepped as `core.loop` steps many. Each turn replays the
messages before it, so the transcript is the only state there is to keep.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from trainer.agents.facets.base import FacetAgent
from trainer.core.game import Audience
from trainer.core.talker import Dialogue, Json, Message, Reply, Trace
from trainer.language.schemas import questions_for
from trainer.policies.base import Situation
from trainer.runs import Run
from trainer.settings import UserSettings
from trainer.trackers.base import Belief, Utterance
from trainer.trackers.tracking import understand

RANDOM_SHARE = 0.1  # of an exploring agent's actions, so that none is impossible, even for a rule
SMALLEST_BELIEF = 0.01  # that is reported


def utterances(dialogue: Dialogue) -> list[Utterance]:
    """What the person said, each with the question that it answers."""
    said, question = [], Message(speaker="agent", text="")
    for turn in dialogue.turns:
        if turn.speaker == "user":
            said.append(Utterance(turn.text, question.text, (*filter(None, [question.asks]),)))
        else:
            question = turn
    return said


class Interview:
    """A `Talker` that knows whose place the person has taken, and never what they look for."""

    def __init__(
        self, run: Run, rules: UserSettings, explore: bool = False, seed: int | None = None
    ) -> None:
        self.agent, self.data, self.rules = run.live_agent(FacetAgent), run.data, rules
        self.ontology, self.explore = run.data.ontology, explore
        self.rng = np.random.default_rng(seed)

    @torch.no_grad()
    def reply(self, dialogue: Dialogue, count: int | None = None) -> Reply:
        situation = self.situation(dialogue.user, utterances(dialogue))
        decision = self.agent.act(situation)
        policy = decision.log_chances[0].double().softmax(0).cpu().numpy()
        allowed = np.append(situation.askable[0].cpu().numpy(), True)
        if self.explore:
            chances = (1 - RANDOM_SHARE) * policy + RANDOM_SHARE * allowed / allowed.sum()
        else:
            chances = np.eye(len(policy))[int(decision.action)]
        action = self.rng.choice(len(chances), p=chances)
        names = [*(facet.name for facet in self.ontology.facets), None]
        shown = 0 if names[action] else self.rules.list_length
        ranking = self._best(situation, shown if count is None else count)
        heard = understand(situation.belief, self.ontology)[0]
        return Reply(
            text=questions_for(self.ontology.facets[action])[0] if names[action] else "",
            items=ranking[:shown],
            ranking=ranking,
            asks=names[action],
            understood=heard.values,
            excluded=heard.excluded,
            trace=Trace(
                dontknow=heard.dontknow,
                belief=self._by_name(situation.belief),
                chances={names[each]: float(chances[each]) for each in np.flatnonzero(allowed)},
                policy_chance=float(policy[action]),
            ),
        )

    @torch.no_grad()
    def situation(self, user: str | None, said: Sequence[Utterance]) -> Situation:
        agent, data = self.agent, self.data
        reading = agent.tracker.read(said)
        state = agent.start(Audience(np.array([data.user_row(user)])))
        for row, utterance in enumerate(said):
            for facet in utterance.requested:
                state = state.after(data.tensor([self.ontology.facet_index[facet]]))
            state = agent.listen(state, reading, data.tensor([row]))
        return agent.observe(state, last_turn=state.turn + 1 >= self.rules.max_turns)

    def _best(self, situation: Situation, count: int) -> list[str]:
        """Ties are broken at random, as they are for a simulated user."""
        if not count:
            return []
        scores = situation.scores[0].cpu().numpy()
        length = min(count, len(scores))
        lowest = np.partition(scores, -length)[-length]  # so that only a few need sorting
        listed = self.rng.permutation(np.flatnonzero((scores >= lowest) & (scores > -np.inf)))
        best = listed[np.argsort(-scores[listed], kind="stable")[:length]]
        return [self.data.catalog.ids[row] for row in best]

    def _by_name(self, belief: Belief) -> dict[str, Json]:
        def likely(names: Sequence[str], chances: NDArray[np.float32]) -> Json:
            kept = np.flatnonzero(chances >= SMALLEST_BELIEF).tolist()
            return {names[each]: round(float(chances[each]), 3) for each in kept}

        facets, parts = self.ontology.facets, {}
        for part, tensor in vars(belief).items():
            chances = tensor[0].cpu().numpy()
            if part in ("stated", "dontknow"):
                parts[part] = likely([facet.name for facet in facets], chances)
            else:
                rows = zip(facets, np.split(chances, self.ontology.offsets[1:-1]), strict=True)
                parts[part] = {f.name: kept for f, row in rows if (kept := likely(f.values, row))}
        return parts
