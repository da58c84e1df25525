"""Links, for students and colleagues. There is no platform, so the researcher pays by hand."""

from collector.recruiters.base import Quote, Rules, Terms, WayBack


class Link:
    rules = Rules("Links", minimum_hourly_cents={"USD": 0, "GBP": 0, "EUR": 0})

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def quote(self) -> Quote:
        return Quote()

    def way_back(self, reference: str) -> WayBack:
        return WayBack(code=reference)
