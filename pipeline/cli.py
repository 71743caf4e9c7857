"""The command line: options in, exit status out."""

import argparse
import atexit
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from . import __version__
from .batch import ExitStatus, run
from .batch.console import Console, complain, labelled, say, withheld_lines
from .batch.executors.environment import claim_process
from .batch.outcome import failure_of
from .batch.runner import FLAGS, WAIT
from .errors import BootreportError, OutputError
from .render.wording.text import counted

if TYPE_CHECKING:
    from .load import DataFile
    from .manifest import Dataset

_EXIT_STATUSES = """exit status:
  0  all is well
  1  a dataset failed, or a group was withheld; the rest was built
  2  bad manifest or usage; nothing was written
  3  a result is one that --fail-on names
  4  a report is incomplete, such as one without its PDF
  5  the output folder is busy or cannot be written
  6  a bug in bootreport itself"""


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, _stop)
    claim_process()
    status: int | None = None

    @atexit.register  # first, so that it runs last
    def skip_teardown() -> None:
        """Save the 0.02 s that Python takes to free what the imports made."""
        if status is not None:
            os._exit(status)

    try:
        status = execute(sys.argv[1:])
        sys.exit(status)
    except KeyboardInterrupt as stop:
        complain("Stopped. Finished reports are kept, and the next run builds the rest.")
        number = stop.args[0] if stop.args else signal.SIGINT
        # Dying of the signal, as opposed to exiting, also stops a shell loop around this command.
        # On Windows that death has status 3, which would pass for a verdict.
        if sys.platform != "win32":
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        sys.exit(128 + number)


def execute(arguments: Sequence[str]) -> int:
    """Carry out one command and return its exit status."""
    try:
        options = vars(_parser().parse_args(arguments))
        return int(options.pop("command")(**options))
    except BootreportError as error:
        complain(f"bootreport: {error}")
        return ExitStatus.OUTPUT if isinstance(error, OutputError) else ExitStatus.USAGE
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(failure_of(error).message)
        return ExitStatus.BUG


def _run(quiet: bool = False, **options: Any) -> ExitStatus:
    console = Console(quiet)
    try:
        outcome = run(**options, watcher=console)
    finally:
        console.clear()
    console.conclude(outcome)
    return outcome.exit_status


def _check(manifest: str) -> ExitStatus:
    from .load import load_dataset
    from .manifest import read_manifest
    from .render import read_theme
    from .render.wording.description import describe, reasons_withheld

    _, report, datasets = read_manifest(manifest)
    read_theme(report)
    failed = 0
    for dataset in datasets:
        try:
            loaded = load_dataset(dataset, _read_while_importing(dataset))
            lines, withheld = describe(loaded), reasons_withheld(loaded.groups)
        except Exception as error:
            failed += 1
            complain(labelled("failed", f"{dataset.id}: {failure_of(error).message}"))
        else:
            say(labelled("ok", "\n".join([dataset.id, *lines])))
            if withheld:
                failed += 1
                complain(withheld_lines(dataset.id, withheld))
    say(f"{counted(len(datasets), 'dataset')} checked, {failed} failed.")
    return ExitStatus.FAILED if failed else ExitStatus.OK


def _read_while_importing(dataset: "Dataset") -> "DataFile":
    """Read a file while pandas loads, which saves up to 0.1 s of 0.6 on five million rows."""
    from concurrent.futures import ThreadPoolExecutor

    from .load import read_source

    with ThreadPoolExecutor(1) as pool:
        if dataset.query is None:  # a query imports it too, and two threads must not
            pool.submit(import_module, "pandas")
        return read_source(dataset)


def _init(files: list[Path]) -> ExitStatus:
    from .load.infer.starter import write_starter

    for path in write_starter(files, Path()):
        say(labelled("wrote", str(path)))
    say("Next: bootreport run")
    return ExitStatus.OK


def _clean(out: str) -> ExitStatus:
    from .batch.folder import Folder

    folder = Folder(out)
    removed = folder.clean(WAIT, lambda: Console(quiet=False).waiting(folder.path))
    say(f"Removed {counted(removed, 'file')} from {folder.path}")
    return ExitStatus.OK


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    raise KeyboardInterrupt(number)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BootreportError(f"{message}\nSee: {self.prog} --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bootreport",
        description="Bootstrap confidence intervals, from a manifest of datasets to reports.",
        epilog="To start: bootreport init && bootreport run",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"bootreport {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, function: object, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=text,
            description=f"{text[0].upper()}{text[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,  # so that the function's own defaults hold
            allow_abbrev=False,
        )
        added.set_defaults(command=function)
        return added

    build = command("run", _run, "build every report that is not up to date")
    check = command("check", _check, "read the manifest and its data, and say what was understood")
    init = command("init", _init, "write a manifest.toml for your files, or an example")
    clean = command("clean", _clean, "delete the files that bootreport wrote, and no others")
    build.epilog = _EXIT_STATUSES

    init.add_argument("files", nargs="*", type=Path, default=[], metavar="FILE", help="a data file")
    for add in (build.add_argument, check.add_argument):
        text = "the list of datasets (default: %(default)s)"
        add("manifest", nargs="?", default="manifest.toml", metavar="MANIFEST", help=text)
    for add in (build.add_argument, clean.add_argument):
        text = "the folder of reports (default: %(default)s)"
        add("--out", default="outputs", metavar="DIR", help=text)

    add = build.add_argument
    add("--only", action="append", metavar="ID", help="build this dataset; repeatable")
    text = "html, pdf or json (default: html,pdf); JSON is always written"
    add("--format", dest="formats", action="append", metavar="LIST", help=text)
    add("--jobs", "-j", type=int, metavar="N", help="use N cores (default: all)")
    add("--force", action="store_true", help="rebuild even what is up to date")
    add("--scheduler", metavar="ADDRESS", help="work on the Dask cluster at this address")
    text = f"exit with status 3 on this verdict; repeatable: {', '.join(FLAGS)}"
    add("--fail-on", action="append", metavar="VERDICT", help=text)
    text = f"wait so long for a busy folder, or for a cluster's workers (default: {WAIT:g})"
    add("--wait", type=float, metavar="SECONDS", help=text)
    add("--quiet", "-q", action="store_true", help="print only what went wrong")
    return parser
