import pytest

from trainer.core.agent import agent_for
from trainer.core.run_record import RunRecord
from trainer.recommenders.fm import FactorizationMachine

REST = {"dataset_fingerprint": "", "collected_templates": 0, "device": "cpu"}


def test_a_maxent_that_was_given_a_network_opens_as_one():
    settings = {"agent": "maxent@2", "user": {"name": "patient"}, "policy": "compact"}
    recipe = {"tracker": "lstm", "recommender": "fm", "policy": "compact", "drop_refused": False}
    record = RunRecord(settings=settings, recipe=recipe, seconds={}, curves={}, **REST)
    kind = agent_for(record.settings)
    assert kind.recommender_class is FactorizationMachine
    assert kind.configure(record.settings.but(config=record.config)).policy == "compact"


def test_a_malformed_record_is_refused_by_its_field():
    with pytest.raises(ValueError, match="settings"):
        RunRecord(settings=3, recipe={}, seconds={}, curves={}, **REST)
