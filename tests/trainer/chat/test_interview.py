from collections import Counter

import numpy as np
import pytest

from trainer.agents.facets.base import FacetAgent
from trainer.chat.interview import Interview
from trainer.core.loop import converse
from trainer.core.talker import Dialogue, Message
from trainer.data.dataset import Split
from trainer.settings import IMPATIENT
from trainer.simulation.game import FacetGame

OPENING = Dialogue(turns=[Message(speaker="user", text="Thai food, please")])


def test_a_person_meets_the_agent_that_the_engine_steps(sample_run):
    agent, data, rng = sample_run.live_agent(FacetAgent), sample_run.data, np.random.default_rng(0)
    rules = IMPATIENT.but(patience=1, max_turns=3)
    game = FacetGame(sample_run, agent.tracker, rules, Split.TEST, 0)
    interview, names = Interview(sample_run, rules), [f.name for f in data.ontology.facets]
    questions = 0
    for row in range(10):
        pair = game.targets(Split.TEST)[row : row + 1]
        users, user = game.users(pair, rng), data.dataset.user_ids[pair.users[0]]
        turns, said = [], users.opening
        for step in converse(agent, users, game.reading):
            heard, action = game.repertoire.utterances[said[0]], int(step.decision.action)
            question = Message(speaker="agent", text=heard.agent, asks=(*heard.requested, None)[0])
            turns += [question, Message(speaker="user", text=heard.text)]
            reply, said = interview.reply(Dialogue(turns=turns, user=user)), step.reaction.said
            assert reply.asks == [*names, None][action]
            chance = float(step.decision.log_chances[0, action].exp().detach())
            assert reply.trace.policy_chance == pytest.approx(chance, abs=1e-4)
            questions += reply.asks is not None
        scores, rows = step.situation.scores[0], [*map(data.catalog.item_index.get, reply.items)]
        assert scores[rows].tolist() == pytest.approx(scores.topk(30).values.tolist())
    assert questions


def test_an_exploring_agent_acts_with_the_chances_that_it_reports(sample_run):
    interview = Interview(sample_run, IMPATIENT, explore=True, seed=0)
    replies = [interview.reply(OPENING) for _ in range(400)]
    chances, taken = replies[0].trace.chances, Counter(reply.asks for reply in replies)
    assert "cuisine" not in chances and min(chances.values()) > 0.01
    assert sum(chances.values()) == pytest.approx(1)
    assert {facet: taken[facet] / 400 for facet in chances} == pytest.approx(chances, abs=0.09)
    assert len(taken) > 2


def test_the_last_turn_is_a_list_even_when_exploring(sample_run):
    reply = Interview(sample_run, IMPATIENT.but(max_turns=1, list_length=7), True).reply(OPENING)
    assert reply.trace.chances == pytest.approx({None: 1}) and len(set(reply.items)) == 7
