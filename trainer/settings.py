"""The games, users and agents by name, and what can be chosen about them. Needs no torch.

Code is named here as "module:Class" and imported when it is used. One's own agent or user is named
in the same way, with no entry here.
"""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from trainer.data.spec import Strict

OWN_CODE = re.compile(r"[\w.]+:\w+")


@dataclass(frozen=True, eq=False)
class GameRules:
    """What can be known of a game without loading it."""

    name: str
    usual_user: str
    agents: dict[str, str]
    several_lists: bool = False  # a dialogue goes on after a list that missed
    yes_no_questions: bool = False


FACETS = GameRules(
    "facet",
    usual_user="impatient",
    agents={
        "posterior": "trainer.agents.facets.posterior:Posterior",
        "pa": "trainer.agents.facets.pa:Pa",
        "npa": "trainer.agents.facets.pa:Npa",
        "crm": "trainer.agents.facets.crm:Crm",
        "maxent": "trainer.agents.facets.maxent:MaxEnt",
        "maxent-full": "trainer.agents.facets.maxent:MaxEntFull",
        "maxent@K": "trainer.agents.facets.maxent:MaxEntAtK",
    },
)
ROUNDS = GameRules(
    "yes/no",
    usual_user="yes-no",
    agents={
        "abs-greedy": "trainer.agents.rounds.rules:AbsGreedy",
        "maxent": "trainer.agents.rounds.rules:MaxEnt",
        "crm": "trainer.agents.rounds.crm:Crm",
        "ear": "trainer.agents.rounds.ear:Ear",
        "scpr": "trainer.agents.rounds.scpr:Scpr",
        "fpan": "trainer.agents.rounds.fpan:Fpan",
        "conts": "trainer.agents.rounds.conts:ConTS",
        "rule": "trainer.agents.rounds.rules:Rule",
        "posterior": "trainer.agents.rounds.posterior:Posterior",
    },
    several_lists=True,
    yes_no_questions=True,
)
GAMES = FACETS, ROUNDS


class UserSettings(Strict):
    """How a simulated user behaves and rewards. The defaults are chapter 5's."""

    model_config = ConfigDict(validate_default=True, allow_inf_nan=False)  # 0 and 0.0 are one

    name: str = "impatient"  # a built-in one, any label, or a game's subclass as "module:Class"
    like: str | None = None  # the built-in user that one of another name varies, if not impatient
    success_reward: float = Field(default=30, gt=0)  # C
    list_length: int = Field(default=30, ge=1)  # K
    turn_reward: float = -1  # r_c
    quit_reward: float = -10  # r_q
    discount: float = Field(default=0.99, gt=0, le=1)  # gamma; for training only
    reward: Literal["linear", "ndcg", "cascade", "flat"] = "linear"
    patience: float = Field(default=0.8, gt=0, le=1)  # answers question t with patience ** t
    max_turns: int = Field(default=20, ge=1)  # leaves if this turn is still a question
    min_rating: float = 4  # targets are pairs rated at least this
    recall: float = Field(default=1, ge=0, le=1)  # chance of knowing a facet after the opening
    confusion: float = Field(default=0, ge=0, le=1)  # share of answers about another item
    typos: float = Field(default=0, ge=0, le=1)  # share of words mistyped
    yes_reward: float = 0.01  # for the yes-no user, in place of `turn_reward` after a yes
    opens: bool = True  # whether the yes-no user volunteers a first value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.like and self.like not in USER_KINDS:
            raise ValueError(f"like: must be one of {', '.join(USER_KINDS)}")
        return self

    @property
    def kind(self) -> "UserKind":
        known = USER_KINDS.get(self.name) or USER_KINDS[self.like or IMPATIENT.name]
        return known._replace(code=self.name) if OWN_CODE.fullmatch(self.name) else known

    @property
    def game(self) -> GameRules:
        return self.kind.game

    def but(self, **changes: object) -> Self:
        return self.model_validate(self.model_dump() | changes)


class UserKind(NamedTuple):
    game: GameRules
    code: str  # the game's class, or a subclass whose users behave otherwise
    settings: UserSettings


IMPATIENT = UserSettings()
_PATIENT = UserSettings(
    name="patient", success_reward=40, discount=0.95, patience=1, max_turns=7, min_rating=0
)
_FORGETFUL = UserSettings(name="forgetful", recall=0.6, confusion=0.1, typos=0.05)
_YES_NO = UserSettings(
    name="yes-no",
    success_reward=1,
    list_length=10,
    turn_reward=-0.1,
    quit_reward=-0.3,
    discount=0.999,
    reward="flat",
    patience=1,
    max_turns=15,
)
_FACET_USERS = "trainer.simulation.game:FacetGame"
USER_KINDS = {
    kind.settings.name: kind
    for kind in [
        UserKind(FACETS, _FACET_USERS, IMPATIENT),
        UserKind(FACETS, _FACET_USERS, _PATIENT),
        UserKind(FACETS, _FACET_USERS, _FORGETFUL),
        UserKind(ROUNDS, "trainer.rounds.game:RoundsGame", _YES_NO),
    ]
}
USERS = {name: kind.settings for name, kind in USER_KINDS.items()}

TrackerName = Literal["matcher", "lstm"]
Algorithm = Literal["actor-critic", "a3c", "policy-gradient"]


class TrainSettings(Strict):
    agent: str = "posterior"
    user: UserSettings = IMPATIENT
    seed: int = Field(default=0, ge=0)
    quick: bool = False  # shorter training, for a first look
    # In place of the defaults in the agent's config: any field by name, or one of the usual ones.
    config: dict[str, JsonValue] = Field(default_factory=dict)
    tracker: TrackerName | None = None
    policy: Literal["compact", "ranking"] | None = None
    algorithm: Algorithm | None = None
    hide_seen: bool | None = None
    drop_refused: bool | None = None
    tracker_accuracy: float | None = None  # stop the `lstm` tracker early, at this on dev

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.agent_code:
            names = ", ".join(self.user.game.agents)
            raise ValueError(
                f"no agent {self.agent!r} for the {self.user.name} user; "
                f"choose {names}, or your own as module:Class"
            )
        return self

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def but(self, **changes: object) -> Self:
        return self.model_validate(self.model_dump() | changes)

    @property
    def agent_code(self) -> str:
        return _code_of(self.agent, self.user.game)

    @property
    def options(self) -> dict[str, JsonValue]:
        usual = TrainSettings.model_fields.keys() - {"agent", "user", "seed", "quick", "config"}
        return self.model_dump(include=usual, exclude_none=True) | self.config

    @property
    def own_code(self) -> list[str]:
        """The classes from outside Facetalk that a run with these settings imports."""
        return [name for name in (self.agent, self.user.name) if OWN_CODE.fullmatch(name)]


def _code_of(agent: str, game: GameRules) -> str:
    if OWN_CODE.fullmatch(agent):
        return agent
    return "" if agent.endswith("@K") else game.agents.get(re.sub(r"@[1-9]\d*$", "@K", agent), "")


def usual_user(agent: str) -> UserSettings:
    """The user that a built-in agent is trained for unless another is named."""
    return USERS[next((game for game in GAMES if _code_of(agent, game)), FACETS).usual_user]
