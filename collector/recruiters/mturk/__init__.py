"""Amazon Mechanical Turk, by its last published interface. Its closure was set for 2026-09-30."""

from collector.recruiters.base import OutcomeUnknown


class HitExists(OutcomeUnknown):
    """An earlier request with this token was carried out."""
