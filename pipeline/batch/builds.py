"""Building the jobs of a plan, several side by side."""

from concurrent.futures import Future
from typing import Any

from .. import stages
from ..load import DataFile
from ..parts import parts_of
from ..render import Rendered, with_numbers
from ..render.wording.description import reasons_withheld
from . import index
from .executors import Executor
from .outcome import DatasetOutcome, Failure, failure_of
from .plan import Job, Plan

# Only so many datasets are under way at once, so memory does not grow with the manifest.
_OPEN_PER_CORE = 4
_OPEN_BYTES_PER_CORE = 32_000_000


def build_all(first: Job, plan: Plan, executor: Executor) -> None:
    """Build a job and all that the plan has left, and settle each in its ledger."""
    builds, ledger = [_Build(first, plan, executor)], plan.ledger
    _open_more(builds, plan, executor)
    executor.warm_up(plan.most_jobs_left())
    while builds:
        done = len(ledger.selected & ledger.outcomes.keys()) + sum(b.share_done for b in builds)
        ledger.watcher.working(builds[0].job.dataset.id, done, len(ledger.selected))
        if all(build.is_rendering for build in builds) and not executor.queue:
            index.warm_up()  # the last reports leave a core idle
        executor.wait()
        builds = [build for build in builds if build.advance()]
        _open_more(builds, plan, executor)


def _open_more(builds: list["_Build"], plan: Plan, executor: Executor) -> None:
    while _has_room(builds, executor.cores) and (job := plan.next_job()):
        builds.append(_Build(job, plan, executor))


def _has_room(builds: list["_Build"], cores: int) -> bool:
    held = sum(each.job.data.size for each in builds if isinstance(each.job.data, DataFile))
    is_light = len(builds) < _OPEN_PER_CORE * cores and held < _OPEN_BYTES_PER_CORE * cores
    return len(builds) < cores or is_light


class _Build:
    """One job under way."""

    def __init__(self, job: Job, plan: Plan, executor: Executor) -> None:
        self.job, self._plan, self._executor = job, plan, executor
        self._steps = _steps(job, plan)
        self._futures: list[Future[Any]] = executor.submit(next(self._steps))
        self.is_rendering = False
        self.share_done = 0.0  # for the progress bar

    def advance(self) -> bool:
        """Start the next tasks if the last have ended. Return whether it is still under way."""
        ended = [future.done() for future in self._futures]
        if not all(ended):
            self.share_done = max(self.share_done, sum(ended) / len(ended))
            return True
        try:
            # They are read in order, so the error shown does not depend on timing.
            tasks = self._steps.send([future.result() for future in self._futures])
            self._futures = self._executor.submit(tasks)
            self.is_rendering = any(task.stage == stages.Stage.RENDER for task in tasks)
            return True
        except StopIteration:
            return False
        except Exception as error:
            self._plan.ledger.mark_failed(self.job.dataset.id, failure_of(error))
            return False


def _steps(job: Job, plan: Plan) -> stages.Steps[None]:
    """Take one job from its data to its files in the folder."""
    dataset, theme, formats = job.dataset, plan.theme, plan.formats
    loaded = yield from stages.load_steps(dataset, job.data)
    if dataset.split:
        plan.add_parts(dataset.id, parts_of(dataset, loaded))
    has_pages = formats != ("json",)
    results = yield from stages.analysis_steps(dataset, loaded.groups, pictures=has_pages)
    pages = Rendered({}, {})
    if has_pages:
        pages = yield from stages.render_steps(dataset, loaded.source, results, theme, formats)
    # Made here, since sending the results off and the JSON back takes longer than that.
    report = with_numbers(pages, dataset, loaded.source, results)

    # A part is written after its whole, whose record lists it.
    while job.whole and job.whole not in plan.ledger.outcomes:
        yield []
    if not plan.whole_failed(job):
        _store(job, plan, report, reasons_withheld(loaded.groups))


def _store(job: Job, plan: Plan, report: Rendered, withheld: tuple[str, ...]) -> None:
    name, ledger = job.dataset.id, plan.ledger
    files = {f"{name}.{extension}": content for extension, content in report.files.items()}
    # Where a PDF cannot be made, HTML comes in its place, and the plan has not checked that.
    if clash := ledger.folder.in_the_way(name, files):
        raise Failure(clash)
    digest = report.digest | {"withheld": withheld, "parts": plan.parts.get(name, {})}
    ledger.folder.write(name, files, job.fingerprint, digest=digest, error=None)
    ledger.settle(name, DatasetOutcome("built", problem=report.incomplete), job.fingerprint)
