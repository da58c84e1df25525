"""From an utterance to the decisions that it calls for."""

from trainer.data.ontology import Ontology
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.candidates import Decisions
from trainer.trackers.matcher.facet_features import FacetFeatures
from trainer.trackers.matcher.parsing import Parser
from trainer.trackers.matcher.value_features import ValueFeatures
from trainer.trackers.matcher.vocabulary import Vocabulary


class Describer:
    def __init__(self, ontology: Ontology, vocabulary: Vocabulary) -> None:
        self._facet_index = ontology.facet_index
        self._parser = Parser(ontology, vocabulary)
        self._values = ValueFeatures(ontology, self._parser)
        self._facets = FacetFeatures(ontology, self._parser)

    def describe(self, utterance: Utterance) -> Decisions:
        parse, index = self._parser.parse(utterance.text), self._facet_index
        asked = {index[name] for name in utterance.requested if name in index}
        choices = [
            *self._values.choices(parse, asked),
            *self._facets.choices(parse, utterance, asked),
        ]
        return Decisions(choices, parse.wording.adds)
