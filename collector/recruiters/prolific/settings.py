"""What a researcher chooses for a study on Prolific."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from collector.recruiters.base import RecruiterSettings


def _project_id(text: str) -> str:
    if not re.fullmatch(r"[0-9A-Za-z]*", text):
        raise ValueError(
            "must be the project's id alone, which is the run of letters and digits after "
            "/projects/ in its address on Prolific"
        )
    return text


class ProlificSettings(RecruiterSettings):
    project: Annotated[str, AfterValidator(_project_id)] = Field(
        "",
        title="Prolific project",
        description="The id of the project that will hold the study, from its address.",
    )
    filter_set: str = Field(
        "", title="Filter set", description="The id of screeners that you saved, if any."
    )
    signed_urls: bool = Field(False, description="The workspace has signed study links")
