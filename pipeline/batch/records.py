"""What is remembered between runs of each dataset's files, and its form on disk."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import orjson


@dataclass(frozen=True)
class FileRecord:
    """One file as bootreport wrote it. What is not known is empty, and so matches nothing."""

    sha256: str = ""
    fingerprint: str = ""  # of what it was made from


@dataclass(frozen=True)
class BuildRecord:
    """The record of one dataset, or of the index."""

    files: dict[str, FileRecord] = field(default_factory=dict)  # by name
    digest: Any = None  # what the index and the exit status need of the last good report
    error: str | None = None  # of the last attempt


def encode(owner: str, record: object) -> bytes:
    body = orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY)
    checksum = sha256(owner.encode() + body).hexdigest()
    return b'{"checksum":"%b","record":%b}' % (checksum.encode(), body)


def decode(owner: str, content: bytes) -> BuildRecord:
    """Read a record of any release. A damaged one raises an error."""
    stored = orjson.loads(content)
    if "record" not in stored:
        return _of_first_release(owner, stored)
    if encode(owner, fields := stored["record"]) != content:
        raise ValueError("the record fails its checksum")
    files = {name: FileRecord(f["sha256"], f["fingerprint"]) for name, f in fields["files"].items()}
    return BuildRecord(files, fields["digest"], fields["error"])


def _of_first_release(owner: str, stored: Any) -> BuildRecord:
    """Version 0.1.0 wrote no checksum, so its reports count as ours and as out of date."""
    files = {f"{owner}.{end}": FileRecord(file["sha256"]) for end, file in stored["files"].items()}
    digest, error = stored["digest"], stored["error"]
    texts = [error or "", *(file.sha256 for file in files.values())]
    if digest is not None:
        texts += [digest["title"], digest["sample"], *digest["headlines"], *digest["warnings"]]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("the record is damaged")
    return BuildRecord(files, digest, error)
