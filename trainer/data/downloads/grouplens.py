"""A MovieLens release, checked against the checksum that GroupLens publishes beside it."""

import hashlib
import re
from pathlib import Path

import httpx

from trainer.common.progress import Progress, quietly
from trainer.errors import InputError, reading


def download_release(release: str, folder: Path, url: str, progress: Progress = quietly) -> Path:
    """Fetch `release`'s zip into `folder`, going on from an interrupted download."""
    archive, address = folder / f"{release}.zip", f"{url.rstrip('/')}/{release}.zip"
    partial = folder / f".{archive.name}.partial"
    try:
        with httpx.Client(follow_redirects=True, timeout=60) as client:
            published = client.get(f"{address}.md5").raise_for_status().text
            if not (checksum := re.search(r"\b[0-9a-f]{32}\b", published.lower())):
                raise InputError(f"{address}.md5: holds no checksum")
            if archive.exists():
                if _md5(archive) != checksum[0]:
                    raise InputError(f"{archive}: differs from the published file; move it away")
                return archive
            with reading(folder):
                folder.mkdir(parents=True, exist_ok=True)
            _fetch_rest(client, address, partial, progress)
    except httpx.HTTPStatusError as error:
        raise InputError(f"{error.request.url}: HTTP {error.response.status_code}") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"{address}: {error}; run the command again to go on") from error
    if _md5(partial) != checksum[0]:
        partial.unlink()
        raise InputError(f"{address}: the download does not match its checksum, and was deleted")
    return partial.replace(archive)


def _fetch_rest(client: httpx.Client, address: str, partial: Path, progress: Progress) -> None:
    start = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with client.stream("GET", address, headers=headers) as response:
        if start and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to fetch
        resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with partial.open("ab" if resumed else "wb") as file:
            size = file.tell() + int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_bytes():
                file.write(chunk)
                progress(address.rpartition("/")[2], file.tell() / max(size, file.tell()), None)


def _md5(path: Path) -> str:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
