"""How the collector says no."""

from trainer.errors import InputError


class Refused(InputError):
    """A request that the rules do not allow. The message is written for whoever made it."""
