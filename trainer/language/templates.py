"""Templates and aliases: the hand-off from the collector to the trainer."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from trainer.common import storage
from trainer.common.documents import known_fields, name_key, read_object, trimmed
from trainer.data.spec import placeholder_name
from trainer.errors import reading
from trainer.language.turns import Act

_MARKUP = re.compile(r"\\([\\<])|<(\w+)>")
_ARTICLE_AT_END = re.compile(r"\b(?:(a)|(A)(?<![\w,] A))n? $")  # but not "vitamin A "
_VOWEL_SOUND = re.compile(
    r"(?i:[aeio](?<!eu)(?!u[lr]|n[ec]\b)|u(?!ni|s[aeu]|k|rug|t[ai])|hour|honest)"
    r"|8|1[18](?!\d)|[FHLMNRSX](?![a-z])"
)


class Template(BaseModel):
    """A sentence with a `<FACET>` placeholder for each value that it states."""

    model_config = ConfigDict(frozen=True)

    text: str  # a literal `<` or `\` has a `\` before it
    act: Act
    facets: tuple[str, ...] = ()
    source: Literal["collected", "starter"] = "collected"
    # Facets stated without a placeholder: "sure" -> yes. A run of bins is several values.
    values: dict[str, str | tuple[str, ...]] = {}
    other_acts: dict[str, Act] = {}  # facets with which the sentence does something else
    answer_only: bool = False  # it makes sense only after the agent asked for its facets
    # Facets whose slot held a label that the grammar would not have put there: "I want a Merlot".
    vouched: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if strays := {*self.values, *self.other_acts, *self.vouched} - set(self.facets):
            raise ValueError(f"{self.text!r} does not list {min(strays)!r} among its facets")
        if (self.act is Act.THANKS) == bool(self.facets) and self.act is not Act.DONTKNOW:
            raise ValueError(f"{self.text!r}: thanks has no facets, and other acts need one")
        needed = sorted(
            placeholder_name(facet)
            for facet, act in self.acts.items()
            if act is not Act.DONTKNOW and facet not in self.values
        )
        if sorted(self._parsed[1]) != needed:
            wanted = " ".join(f"<{name}>" for name in needed) or "none"
            raise ValueError(f"{self.text!r} must have exactly these placeholders: {wanted}")
        return self

    @property
    def acts(self) -> dict[str, Act]:
        return {name: self.other_acts.get(name, self.act) for name in self.facets}

    def carries(self, facet: str) -> tuple[str, ...]:
        """The values that the sentence states of `facet` without a placeholder."""
        said = self.values.get(facet, ())
        return (said,) if isinstance(said, str) else tuple(said)

    @property
    def pieces(self) -> list[str]:
        """The plain text before, between and after the placeholders."""
        return self._parsed[0]

    @property
    def slots(self) -> list[str]:
        """The facets of the placeholders, in reading order."""
        facets = {placeholder_name(facet): facet for facet in self.facets}
        return [facets[name] for name in self._parsed[1]]

    @cached_property
    def _parsed(self) -> tuple[list[str], list[str]]:
        first, *rest = _MARKUP.split(self.text)
        pieces, names = [first], []
        for escaped, name, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if escaped:
                pieces[-1] += escaped + text
            else:
                names.append(name)
                pieces.append(text)
        return pieces, names

    def fill(self, phrases: Mapping[str, str]) -> str:
        """The sentence, with each facet's phrase in its placeholder."""
        filled = (
            with_article(piece, starts_with_vowel(phrases[facet])) + phrases[facet]
            for piece, facet in zip(self.pieces, self.slots, strict=False)
        )
        return "".join(filled) + self.pieces[-1]


class Alias(BaseModel):
    """Other ways to say a value."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    facet: str
    value: str
    phrases: tuple[str, ...]


class TemplateSet(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = storage.FORMAT_VERSION
    templates: tuple[Template, ...]
    aliases: tuple[Alias, ...] = ()

    def save(self, path: Path) -> None:
        with storage.writing_file(path) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read_templates(path: Path | str | None) -> TemplateSet:
    """The template set at `path`; with no path, an empty one."""
    if path is None:
        return TemplateSet(templates=())
    with reading(path):
        content = known_fields(read_object(Path(path)), TemplateSet.model_fields)
        storage.check_format(Path(path), content)
        for part, entry in (("templates", _template_fields), ("aliases", _alias_fields)):
            if isinstance(content.get(part), list):
                content[part] = list(map(entry, content[part]))
        return TemplateSet.model_validate(content)


def _template_fields(record: object) -> Any:
    fields = known_fields(record, Template.model_fields)
    if not isinstance(fields, dict):
        return fields
    keywords = {name: name_key(str(fields[name])) for name in fields.keys() & {"act", "source"}}
    return trimmed(fields) | keywords


def _alias_fields(record: object) -> Any:
    return trimmed(known_fields(record, Alias.model_fields))


def distinct(templates: Iterable[Template]) -> tuple[Template, ...]:
    return tuple({template.model_dump_json(): template for template in templates}.values())


def escape(text: str) -> str:
    """Make plain text safe to put in a template."""
    return re.sub(r"([\\<])", r"\\\1", text)


def placeholder(facet: str) -> str:
    return f"<{placeholder_name(facet)}>"


def starts_with_vowel(phrase: str) -> bool:
    return _VOWEL_SOUND.match(phrase) is not None


def with_article(before: str, vowel: bool) -> str:
    """`before`, with a closing "a" or "an" chosen to suit the sound that follows."""
    if not before.endswith(("a ", "A ", "an ", "An ")):  # as most do not; it saves the search
        return before
    return _ARTICLE_AT_END.sub(r"\1\2n " if vowel else r"\1\2 ", before)
