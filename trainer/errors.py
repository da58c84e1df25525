"""The one error type for bad input."""

import reprlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from trainer import limits

# Pydantic's kinds of error, by name or by the first word of their name, in the reader's terms.
_CAUSES = {
    "missing": "is missing",
    "extra_forbidden": "is not a known setting",
    "unexpected": "is not a known setting",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "int": "must be a whole number",
    "float": "must be a number, such as 2 or 0.5",
    "decimal": "must be a number, such as 2 or 0.5",
    "finite_number": "must be a finite number",
    "bool": "must be true or false",
    "string": "must be text",
    "string_too_short": "needs at least {min_length} characters",
    "string_too_long": "may have at most {max_length} characters",
    "string_pattern_mismatch": "cannot be {input}, which is not written in the form asked for",
    "too_short": "needs at least {min_length}, and has {actual_length}",
    "too_long": "may have at most {max_length}",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "json_invalid": "not valid JSON ({error})",
    **dict.fromkeys(("list", "tuple", "set", "frozen"), "must be a list"),
    **dict.fromkeys(("dict", "model", "dataclass"), "must be a set of names with their values"),
}


class InputError(Exception):
    """Bad input. The message is one line naming the file, the place and the cause."""


def problems(invalid: ValidationError) -> dict[str, str]:
    """What is wrong with each field, in plain words; under "", with the whole."""
    found: dict[str, str] = {}
    for error in invalid.errors():
        found.setdefault(".".join(map(str, error["loc"])), _cause(error))
    return found


def _cause(error: ErrorDetails) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind.endswith("too_short") and context["min_length"] == 1:
        return "cannot be empty"
    if wording := _CAUSES.get(kind) or _CAUSES.get(kind.partition("_")[0]):
        shown = {name: _figure(value) for name, value in context.items()}
        return wording.format(**shown, input=reprlib.repr(error["input"]))
    return error["msg"].removeprefix("Value error, ").replace("Input should", "must")


def _figure(value: object) -> object:
    return f"{value:,.15g}" if isinstance(value, int | float) else value


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Report a failure to open, decode, parse or validate as an `InputError` at `place`."""
    try:
        yield
    except ValidationError as error:
        field, cause = next(iter(problems(error).items()))
        raise InputError(": ".join(filter(None, [str(place), field, cause]))) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: not {error.encoding} text; save it as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{place}: nested too deeply (over {limits.NESTING} levels)") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{place}: damaged ({error})") from error
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}") from error
    except ValueError as error:
        raise InputError(f"{place}: {' '.join(str(error).split())}") from error
