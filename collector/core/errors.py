"""How the collector says no."""

from pydantic import ValidationError

from trainer.errors import InputError, problems


class Refused(InputError):
    """A request that the rules do not allow. The message is written for whoever made it."""


def in_sentences(invalid: ValidationError) -> str:
    """All that is wrong, for a form that has no place for each field's own message."""
    return " ".join(
        as_sentence(f"{field.replace('_', ' ')}: {cause}" if field else cause)
        for field, cause in problems(invalid).items()
    )


def as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."
