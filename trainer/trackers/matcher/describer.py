"""From an utterance to the decisions that it calls for."""

from trainer.data.ontology import Ontology
from trainer.trackers.base import Utterance
from trainer.trackers.matcher.facet_features import FacetFeatures
from trainer.trackers.matcher.parsing import Parser
from trainer.trackers.matcher.scorer import Decisions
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
        choices = list(self._values.choices(parse, asked))
        choices += [[candidate] for candidate in self._facets.facets(parse, utterance, asked)]
        choices += [[candidate] for candidate in self._facets.offers(parse, utterance)]
        return Decisions(choices, parse.wording.adds)
