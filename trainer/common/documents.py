"""Users' JSON as people and their tools save it, and the guard on zipped files."""

import difflib
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from trainer import limits
from trainer.errors import InputError, reading

SMALL_ZIP_BYTES = 10_000_000  # unzipped; up to here, any ratio is harmless
MISSPELT = 0.8  # the likeness from which an unknown key is taken for a slip

_GAP = re.compile(r"\s*")


def read_text(path: Path) -> str:
    text = path.read_text(encoding="utf-8-sig")
    is_fenced = text.startswith("```")  # as when pasted from Markdown
    return re.sub(r"(?m)^```\w*$", "", text) if is_fenced else text


def name_key(name: str) -> str:
    """What `userId`, `user_id` and `User ID` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def spelling_key(text: str) -> str:
    """What text has in common that differs only in case, spacing or a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each text, the most usual of those that have its `spelling_key`."""
    counts, usual = Counter(texts), dict[str, str]()
    return {
        text: usual.setdefault(spelling_key(text), " ".join(text.split()))
        for text in sorted(counts, key=lambda text: (-counts[text], text.isupper(), text))
    }


def read_objects(path: Path, **options: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of JSON lines or of one JSON list, each after its place in the file."""
    with reading(path):
        text = read_text(path)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, **options)
    line, start, end = 1, 0, 0
    while (following := next(_GAP.finditer(text, end)).end()) < len(text):
        line, start = line + text.count("\n", start, following), following
        place = f"{path}, line {line}"
        with reading(place):
            try:
                document, end = decoder.raw_decode(text, start)
            except json.JSONDecodeError as error:
                raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from error
            if text.count("[", start, end) + text.count("{", start, end) > limits.NESTING:
                _check_nesting(document)
        is_list = isinstance(document, list)
        for number, record in enumerate(document if is_list else [document], 1):
            where = f"{path}, entry {number}" if is_list else place
            if not isinstance(record, dict):
                raise InputError(f"{where}: not a JSON object")
            yield where, record


def read_object(path: Path) -> dict[str, Any]:
    found = [record for _, record in read_objects(path)]
    if len(found) != 1:
        raise InputError(f"{path}: should hold one JSON object, but has {len(found):,}")
    return found[0]


def known_fields(record: object, names: Collection[str]) -> Any:
    """The entries of `record` that have one of `names`, in whatever case, and are not null.

    Other keys are the user's own. But a misspelt name would be lost unseen, so it is refused.
    """
    if not isinstance(record, dict):
        return record  # for its model to refuse
    fields = _fields_of(tuple(record), tuple(names))
    return {name: record[key] for name, key in fields.items() if record[key] is not None}


def trimmed(entry: Any) -> Any:
    """`entry` with the spacing and accents of all its text as a dataset has them."""
    match entry:
        case str():
            return unicodedata.normalize("NFC", entry).strip()
        case list():
            return list(map(trimmed, entry))
        case dict():
            return _without_repeats([(trimmed(key), trimmed(entry[key])) for key in entry])
    return entry


def check_zip(path: Path, limit: int) -> None:
    """Refuse by the sizes that the archive declares, beyond which `zipfile` never reads."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limit:
        raise ValueError(f"over {limit:,} bytes unzipped")
    if size > max(SMALL_ZIP_BYTES, limits.ZIP_RATIO * path.stat().st_size):
        raise ValueError(f"over {limits.ZIP_RATIO} times as large unzipped, as a zip bomb is")


@lru_cache(maxsize=1024)  # a file's records have few different sets of keys
def _fields_of(keys: tuple[str, ...], names: tuple[str, ...]) -> dict[str, str]:
    loose = {name_key(key): key for key in keys}
    fields = {name: name if name in keys else loose.get(name_key(name), "") for name in names}
    own = [key for key in loose if loose[key] not in fields.values()]
    for name in names:
        slips = [] if fields[name] else difflib.get_close_matches(name_key(name), own, 1, MISSPELT)
        if slips:
            raise ValueError(f"{loose[slips[0]]!r} is not read; should it be {name!r}?")
    return {name: key for name, key in fields.items() if key}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key!r} is there twice, so one would be lost")
            seen.add(key)
    return record


def _check_nesting(document: object) -> None:
    level: list[Any] = [document] if isinstance(document, dict | list) else []
    for _ in range(limits.NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [entry for entries in inside for entry in entries if isinstance(entry, dict | list)]
    if level:
        raise RecursionError
