"""Numbers and nouns that agree, for messages and pages."""


def counted(number: float, noun: str, plural: str = "") -> str:
    """Such as "1 minute", "1,200 minutes" or, given the plural, "2 people"."""
    return f"{number:,.15g} {noun if number == 1 else plural or noun + 's'}"
