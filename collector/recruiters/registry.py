"""The recruiters by name. The first is the default, and the last is no longer in service."""

from collections.abc import Mapping

from collector.models.payments import Launch
from collector.recruiters.base import Recruiter
from collector.recruiters.link import Link
from collector.recruiters.mturk import MTurk
from collector.recruiters.prolific import Prolific

LINK = "link"
RECRUITERS: Mapping[str, type[Link | Prolific | MTurk]] = {
    LINK: Link,
    "prolific": Prolific,
    "mturk": MTurk,
}


def recruiter_for(launch: Launch) -> Recruiter:
    return RECRUITERS[launch.recruiter](launch.terms)
