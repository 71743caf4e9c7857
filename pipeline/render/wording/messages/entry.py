"""A message's one entry in a table of sentences."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

# A template for `str.format`, or a function; either takes the message's values by name.
Sentence: TypeAlias = str | Callable[..., str]


class Wording(NamedTuple):
    """A caution's sentence, how it is put to the reader who decides, and the author's remedy."""

    text: Sentence
    general: str = ""  # stands for the text where that differs from group to group
    reader: str = ""  # what the reader can do
    author: str = ""  # what the author can do; only the terminal shows it
    technical: bool = False  # the text names a method or a test, and so goes in the evidence
    about_width: bool = False  # it cannot overturn a call that is far from close


Entry: TypeAlias = Sentence | Wording
