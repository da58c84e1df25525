"""The kinds of work that Facetalk has. A new one takes a line here."""

from flask import Flask

from collector.work.campaigns import collection_of
from collector.work.paraphrase.kind import ParaphraseWork
from collector.work.registry import KINDS, kind_of, register
from collector.work.study.kind import StudyWork
from collector.work.validation.kind import ValidationWork

BUILT_IN = [
    register(ValidationWork()),  # first, as a task's shapes are tried in turn and most are votes
    register(ParaphraseWork()),
    register(StudyWork()),
]


def install(app: Flask) -> None:
    app.add_template_global(kind_of)
    app.add_template_global(collection_of)
    for kind in KINDS.values():
        kind.install(app)
