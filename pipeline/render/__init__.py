"""The render stage: results in, the bytes of reports out. Importing it loads nothing heavy."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from .theme import Theme, read_theme

if TYPE_CHECKING:
    from ..manifest import Dataset
    from ..model.results import Result
    from ..model.samples import Source

__all__ = [
    "IndexEntry",
    "Rendered",
    "Theme",
    "import_libraries",
    "read_theme",
    "render_index",
    "render_index_pdf",
    "render_pages",
    "render_report",
    "warm_up",
    "with_numbers",
]


@dataclass(frozen=True)
class Rendered:
    files: dict[str, bytes]  # by extension, without the dot: "json", "html", "pdf"
    digest: dict[str, Any]  # plain JSON data: all that the index and results.csv need
    incomplete: str | None = None  # why a format that was asked for is missing
    warnings: tuple[str, ...] = ()  # flaws in files that were made, such as a missing glyph


@dataclass(frozen=True)
class IndexEntry:
    """One dataset as the index sees it."""

    id: str
    status: Literal["built", "unchanged", "failed"]
    error: str | None = None
    digest: dict[str, Any] | None = None  # of the last good report
    formats: tuple[str, ...] = ()  # extensions of the files on disk
    out_of_date: bool = False  # those files are from earlier data or settings
    alert: str | None = None  # that its data are too old, or that its label has vanished

    @property
    def title(self) -> str:
        return str(self.digest["title"]) if self.digest else self.id

    @property
    def stale(self) -> bool:
        return self.status == "failed" or self.out_of_date

    def current(self, field: str) -> Any:
        """Give a field of the digest, unless that is out of date or from a release without it."""
        return None if self.stale or not self.digest else self.digest.get(field)

    @property
    def pressing(self) -> list[dict[str, Any]]:
        """The results that need attention or, where no side is better, stand out."""
        return [each for each in self.current("named") or () if each["stands_out"]]

    @property
    def needs_attention(self) -> bool:
        flagged = "attention" in (self.current("flags") or ())
        return self.status == "failed" or flagged or bool(self.alert)

    def urgency(self) -> tuple[bool, ...]:
        """Sorts what failed or needs attention to the front."""
        bad = any(each["tone"] == "bad" for each in self.pressing)
        signs = self.status == "failed", bad, self.needs_attention, self.stale, self.pressing
        return tuple(not sign for sign in signs)


def render_report(
    dataset: Dataset,
    source: Source,
    results: Sequence[Result],
    theme: Theme,
    formats: Collection[str],
    alone: bool = False,
) -> Rendered:
    """Make JSON, and the other files that `formats` names. `alone`, no page links to a file."""
    from .formats.spreadsheet import results_xlsx

    pages = render_pages(dataset, source, results, theme, formats, alone)
    made = with_numbers(pages, dataset, source, results)
    if "xlsx" in formats:
        made.files["xlsx"] = results_xlsx([IndexEntry(dataset.id, "built", digest=made.digest)])
    return made


def render_pages(
    dataset: Dataset,
    source: Source,
    results: Sequence[Result],
    theme: Theme,
    formats: Collection[str],
    alone: bool = False,
) -> Rendered:
    """Make the HTML and the PDF alone, with an empty digest."""
    from .views import views_of

    files = {}
    incomplete, warnings = None, tuple[str, ...]()
    if "html" in formats or "pdf" in formats:
        from .formats import pdf
        from .formats.pages import fill
        from .sections import report

        if "pdf" in formats and pdf.engine() is None:
            incomplete, formats = pdf.NO_PANGO, ["html"]
        # A path would let a template read files, and a database's address may hold a password.
        hidden = {"file", "database", *(["threshold"] if dataset.threshold_files else [])}
        keys = dataset.model_dump(exclude=hidden, warnings=False)
        variables = report.variables(views_of(dataset, source, results), theme)
        beside = [*formats, "json", *([] if source.is_part else ["index"])]
        variables |= {"dataset": keys, "beside": [] if alone else beside}
        if "html" in formats:
            files["html"] = fill("report.html", theme, medium="html", **variables).encode()
        if "pdf" in formats:
            page = fill("report.html", theme, medium="pdf", **variables)
            files["pdf"], warnings = pdf.write_pdf(page, fill("style.css", theme, medium="pdf"))
    return Rendered(files, {}, incomplete, warnings)


def with_numbers(
    pages: Rendered, dataset: Dataset, source: Source, results: Sequence[Result]
) -> Rendered:
    """Add the JSON and the digest, which need no drawing library."""
    from .formats.digest import digest_of
    from .formats.export import export_json
    from .views import views_of

    views = views_of(dataset, source, results)
    digest = digest_of(views) | {"warnings": list(pages.warnings)}
    numbers = export_json(dataset, views, answer=digest["headlines"][0])
    return replace(pages, files=pages.files | {"json": numbers}, digest=digest)


def render_index(entries: Sequence[IndexEntry], theme: Theme) -> dict[str, bytes]:
    """Make the files that cover all datasets, but for the PDF."""
    from .formats.spreadsheet import results_csv, results_xlsx

    return {
        "index.html": _index(entries, theme, "html").encode(),
        "results.csv": results_csv(entries),
        "results.xlsx": results_xlsx(entries),
    }


def render_index_pdf(
    entries: Sequence[IndexEntry], theme: Theme, pdfs: Mapping[str, bytes]
) -> bytes | None:
    """Bind the briefs of these reports, by id, behind the index. Without Pango, give None."""
    from .formats import binding, pdf
    from .formats.pages import fill

    if pdf.engine() is None:
        return None
    cover, _ = pdf.write_pdf(_index(entries, theme, "pdf"), fill("style.css", theme, medium="pdf"))
    bound = (entry for entry in sorted(entries, key=IndexEntry.urgency) if entry.id in pdfs)
    return binding.bind_briefs(cover, ((entry.id, entry.title, pdfs[entry.id]) for entry in bound))


def _index(entries: Sequence[IndexEntry], theme: Theme, medium: str) -> str:
    from .formats.pages import fill

    ordered = sorted(entries, key=IndexEntry.urgency)
    return fill("index.html", theme, medium, title="Reports", entries=ordered)


def import_libraries(formats: Collection[str]) -> None:
    """Load what pages in these formats need. That starts no thread, so a fork may follow."""
    from .formats import pages, pdf
    from .sections import report  # noqa: F401

    pages.warm_up()
    if "pdf" in formats:
        pdf.import_engine()


def warm_up(formats: Collection[str]) -> None:
    """Load the fonts too, so that a process pays for all of it before its first report."""
    from .formats import pages, pdf

    import_libraries(formats)
    if "pdf" in formats:
        pdf.warm_up(pages.fill("style.css", Theme(), medium="pdf"))
