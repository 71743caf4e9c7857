"""What a worker does: the pipeline's tasks, and the binding of index.pdf."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import render, stages
from ..model.effort import Effort
from ..render import IndexEntry, Theme
from ..stages import RENDERING, Analyse, Render, Task
from .outcome import failure_of


@dataclass(frozen=True, eq=False)
class Bind(Task):
    """Make index.pdf."""

    entries: Sequence[IndexEntry]
    theme: Theme
    pdfs: Mapping[str, bytes]  # by id

    stage = Render.stage

    @property
    def seconds(self) -> float:
        return 0.25

    def run(self, effort: Effort) -> bytes | None:
        with RENDERING:
            return render.render_index_pdf(self.entries, self.theme, self.pdfs)


def perform(task: Task, effort: Effort) -> object:
    """Run a task. Whatever goes wrong comes back as a Failure of its dataset alone."""
    try:
        return task.run(effort)
    except BaseException as error:  # libraries written in Rust panic with a BaseException
        return failure_of(error)


def warm_up(stage: int, formats: Sequence[str]) -> None:
    """Import what a stage needs ahead of its first task."""
    if stage == Analyse.stage:
        stages.warm_up()
    elif stage == Render.stage:
        render.warm_up(formats)
