"""The recruiters, by the name that is stored with a launch. The first is the default."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, JsonValue

from collector.recruiters.base import Recruiter, Terms
from collector.recruiters.link import Link
from collector.recruiters.mturk.client import MTurk
from collector.recruiters.prolific.client import Prolific

RECRUITERS: dict[str, type[Recruiter]] = {
    "link": Link,
    "prolific": Prolific,
    "mturk": MTurk,
}
DEFAULT_RECRUITER = next(iter(RECRUITERS))


def paid_by_hand() -> list[str]:
    return [name for name, recruiter in RECRUITERS.items() if recruiter.by_hand]


def read_settings(entries: Mapping[str, object]) -> dict[str, JsonValue]:
    """Every recruiter's own settings, checked and in the form in which they are stored."""
    read = (each.settings_class.model_validate(entries) for each in RECRUITERS.values())
    return {name: value for own in read for name, value in own.model_dump(mode="json").items()}


STORED_TERMS = Annotated[Terms, AfterValidator(lambda terms: read_settings(terms.audience))]
