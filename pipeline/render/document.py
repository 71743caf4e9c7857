"""What a report is made of. Sections build these, and templates only write them.

Every string here is finished, unescaped text. `kind` names the macro that writes a block.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias

from .figures.svg import Picture
from .wording.text import sentences

if TYPE_CHECKING:
    from .figures.figure import Figure

Tone = Literal["bad", "unsure", "good", "neutral", "quiet", ""]
Block: TypeAlias = "Paragraph | PageTable | Figure | Beside | Section | Values | Opening"


@dataclass(frozen=True)
class Paragraph:
    lead: str  # a few words in bold, or none
    text: str
    style: str = ""

    kind: ClassVar = "paragraph"


@dataclass(frozen=True)
class Values:
    """Single values, each with the words that identify it. Only a browser shows them."""

    title: str
    records: Sequence[tuple[str, str]]
    folded: bool = False  # until the reader opens them

    kind: ClassVar = "values"


@dataclass(frozen=True)
class Beside:
    """Blocks side by side, each in one of so many equal slots."""

    blocks: Sequence[Block]
    slots: int = 2

    kind: ClassVar = "beside"


@dataclass(frozen=True)
class Section:
    title: str  # its heading, or none
    blocks: Sequence[Block]
    style: str = ""
    anchor: str = ""

    kind: ClassVar = "section"


@dataclass(frozen=True)
class Tile:
    """A number in large type."""

    value: str
    label: str
    unit: str = ""
    tone: Tone = ""


@dataclass(frozen=True)
class Opening:
    """The box that opens a report, or a group's pages."""

    paragraphs: Sequence[str]
    tiles: Sequence[Tile]
    remarks: Sequence[Paragraph]

    kind: ClassVar = "finding"

    @property
    def sentence(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def plain_text(self) -> str:
        return self.sentence.replace("\xa0", " ")


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str | Picture] = ()
    style: Literal["label", "number", "marked", "text", "verdict", "plot"] = "number"
    key: str = ""  # how to read it
    tones: Sequence[Tone] = ()
    links: Sequence[str] = ()  # the anchor that each cell leads to, or none
    ruler: Callable[[float], Picture] | None = None  # its heading as a scale, from its width


Cells = dict[str | Column, str]  # of one row, by their heading or by a column without cells


def columns_of(rows: Iterable[Cells]) -> list[Column]:
    rows = list(rows)
    heads = dict.fromkeys(head for row in rows for head in row)
    cells = {head: [row.get(head, "") for row in rows] for head in heads}
    return [replace(Column(x) if isinstance(x, str) else x, cells=cells[x]) for x in heads]


@dataclass(frozen=True)
class Row:
    """What a row has besides its cells."""

    anchor: str = ""
    more: Callable[[], Sequence[Block]] | None = None  # what it opens to in a browser
    shaded: bool = False  # it stands apart, as an overall result does


@dataclass(eq=False)
class PageTable:
    title: str
    columns: Sequence[Column]  # of which those without any cell are left out
    style: str
    rows: Sequence[Row] = ()
    note: str = ""  # stands under it, after the columns' keys
    widths: Sequence[int] = ()  # pixels on paper; by default, what the text needs

    kind: ClassVar = "table"

    def __post_init__(self) -> None:
        if not self.widths:
            self.columns = [x for x in self.columns if any(x.cells) or x.style == "label"]

    @property
    def key(self) -> str:
        return sentences(*dict.fromkeys(column.key for column in self.columns), self.note)

    @property
    def lines(self) -> list[Row]:
        return list(self.rows) or [Row()] * len(self.columns[0].cells)

    @cached_property
    def layout(self) -> tuple[Sequence[int], float]:
        """Each column's width on paper, and the size of type at which no word must break."""
        from .formats.widths import FONT_SIZE, fitted

        return (self.widths, FONT_SIZE) if self.widths else fitted(self.columns)
