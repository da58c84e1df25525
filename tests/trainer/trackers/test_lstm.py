import torch

from trainer.language.turns import Turn
from trainer.trackers.base import TrackerData, Utterance
from trainer.trackers.lstm import EMBEDDING, HIDDEN, LstmTracker, ngrams
from trainer.trackers.tracking import track


def test_an_utterance_is_its_words_its_pairs_and_the_question():
    said = Utterance("I'd say 7.5!", requested=("rating",))
    assert ngrams(said) == ("id", "say", "7.5", "id say", "say 7.5", "?rating")


def test_each_facet_steps_as_torchs_own_lstm_does(toys):
    tracker = LstmTracker(toys.ontology, ["red", "small", "red small"]).eval()
    reading = tracker.read([Utterance("red small"), Utterance("red unheard")])
    assert torch.allclose(reading, torch.stack([tracker.embedding.sum(0), tracker.embedding[0]]))
    memory = tracker.start(1)
    for row in range(2):
        memory = tracker.update(memory, reading, torch.tensor([row]))

    for facet in range(toys.n_facets):
        order = torch.arange(4 * HIDDEN).view(4, -1)[[0, 1, 3, 2]].flatten()  # torch's gate order
        lstm = torch.nn.LSTM(EMBEDDING, HIDDEN)
        weights = tracker.gates.data[facet][:, order].T
        lstm.weight_ih_l0.data.copy_(weights[:, :EMBEDDING])
        lstm.weight_hh_l0.data.copy_(weights[:, EMBEDDING:])
        lstm.bias_ih_l0.data.copy_(tracker.gate_bias[facet, 0, order])
        lstm.bias_hh_l0.data.zero_()
        assert torch.allclose(memory[0, facet, :HIDDEN], lstm(reading)[0][-1], atol=1e-5)


def test_it_learns_remembers_and_is_extended_without_being_changed(toys, tmp_path):
    def dialogue(word, colour):
        return [
            Turn(text=f"a {word} one", inform={"colour": colour}),
            Turn(text="any", dontknow=["size"]),
        ]

    known = [dialogue(colour, colour) for colour in ("red", "green", "blue")]
    more = [*known, dialogue("crimson", "red"), dialogue("navy", "blue")]
    tracker = LstmTracker.fit(TrackerData(toys.ontology, known, known, quick=True))
    wider = tracker.extended(TrackerData(toys.ontology, more, more, quick=True))
    wider.save(tmp_path)
    loaded = LstmTracker.load(tmp_path, toys.ontology, torch.device("cpu"))
    endings = [turns[-1] for turns in track(loaded, toys.ontology, more)]
    assert [end.values["colour"][0] for end in endings] == ["red", "green", "blue", "red", "blue"]
    assert all(end.dontknow == ["size"] for end in endings)
    assert "crimson" not in tracker.vocabulary
