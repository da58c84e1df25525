"""Links, for students and colleagues. There is no platform, so the researcher pays by hand."""

from collector.recruiters.base import Quote, Recruiter, Rules, WayBack


class Link(Recruiter):
    rules = Rules(
        "Links",
        minimum_hourly_cents={"USD": 0, "GBP": 0, "EUR": 0},
        note="For students and colleagues. You hand out the links, and pay people yourself from a "
        "list of what each is owed. Leave the amounts empty for unpaid work.",
    )

    def quote(self) -> Quote:
        return Quote()

    def way_back(self, reference: str) -> WayBack:
        return WayBack(code=reference)
