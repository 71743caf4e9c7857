"""Keeping passwords out of messages and reports."""

import re

_ADDRESS = re.compile(r"\b[A-Za-z][\w+.-]+:(/|[^\s/]*@)|(?i:password|pwd)\s*=")
_LOGIN = re.compile(r"(?<=://)[^\s:/']*:[^\s']*(?=@)")
_OPTION = re.compile(r"(?i)\b(\w*(?:password|pwd|secret|token)\s*=\s*)('[^']*'|[^\s'&;]+)")


def is_address(text: str) -> bool:
    """Tell a URL or a connection string, which is no path and may hold a password."""
    return _ADDRESS.search(text) is not None


def before_address(line: str) -> str:
    """Cut a line of a manifest short where a password may follow, however it was mistyped."""
    return re.sub(
        r"(?s)(://|\w\w:/|(?i:password|pwd|^\W*database)\W?\s*[=:]|\w:(?=\S*@)).*", r"\1...", line
    )


def without_secrets(text: str) -> str:
    """Blank out the passwords in a query, or in what an engine says of one."""
    return _OPTION.sub(r"\1***", _LOGIN.sub("***", text))
