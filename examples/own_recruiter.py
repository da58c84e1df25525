"""A recruiter of one's own: a lab's pool, whose members claim their pay on the lab's own page."""

from urllib.parse import urlencode

from pydantic import Field

from collector.recruiters.base import (
    PlatformError,
    Quote,
    Recruiter,
    RecruiterSettings,
    Rules,
    WayBack,
)


class PoolSettings(RecruiterSettings):
    claim_page: str = Field("", title="Claim page", description="Where members claim their pay.")


class Pool(Recruiter):
    rules = Rules("Lab Pool", minimum_hourly_cents={"EUR": 1200})
    settings_class = PoolSettings

    @property
    def claim_page(self) -> str:
        return PoolSettings.model_validate(self.terms.audience).claim_page

    def quote(self) -> Quote:
        if not self.claim_page.startswith("https://"):
            raise PlatformError("Give the claim page's HTTPS address.")
        return Quote()  # no fees

    def way_back(self, reference: str) -> WayBack:
        return WayBack(reference, f"{self.claim_page}?{urlencode({'code': reference})}")
