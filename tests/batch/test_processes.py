"""Real runs of the command, with real workers. Only processes started here are signalled."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from bootreport.batch.executors.environment import prepare_environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="faults reach workers by fork")


def while_analysing(name, action):
    return f"""
        from bootreport import stages
        real = stages.analyse_groups
        def analyse_groups(groups, dataset, **options):
            if dataset.id == {name!r}:
                {action}
            return real(groups, dataset, **options)
        stages.analyse_groups = analyse_groups
    """


HANG_ON_B = while_analysing("b", "time.sleep(600)")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_same_bytes_whatever_the_jobs_order_locale_zone_or_home(new_project):
    usual, odd = new_project("usual"), new_project("odd ü")
    for project, order in ((usual, "ab"), (odd, "ba")):
        project.write_groups("b", 10)
        project.write_manifest(order, a='unit = "µg/L"', b='by = ["site"]\nthreshold = 340')
    # Nobody, not even root, can write below a file.
    cron = {"HOME": str(odd.manifest / "home"), "PATH": "/usr/bin:/bin", "TMPDIR": str(odd.folder)}
    cron |= {"LC_ALL": "POSIX", "TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "5"}

    runs = [
        usual.start("--jobs", "1", "--quiet", formats="html,pdf"),
        odd.start("--jobs", "3", "--quiet", formats="html,pdf", env=cron),
    ]
    assert [(*run.communicate(), run.returncode) for run in runs] == [("", "", 0)] * 2
    ours, theirs = usual.snapshot(), odd.snapshot()
    assert ours["b.pdf"].startswith(b"%PDF")
    in_order = {
        "index.html",
        "index.pdf",
        "results.csv",
        "results.xlsx",
        ".bootreport/index.record",
    }
    assert {name for name in ours if ours[name] != theirs[name]} <= in_order


def test_many_datasets_give_the_bytes_that_each_gives_among_few(new_project):
    few, many, names = new_project("few"), new_project("many"), "abcdefghijklmnop"
    for name in names[3:]:
        many.write_data(name, 0)
    many.write_manifest(names)
    homeless = {"HOME": str(many.manifest / "home"), "TMPDIR": str(many.folder)}

    runs = [
        few.start("-j1", "--quiet", formats="html,pdf"),
        many.start("-j2", "--quiet", formats="html,pdf", env=homeless | {"PATH": "/usr/bin:/bin"}),
    ]
    assert [(*run.communicate(), run.returncode) for run in runs] == [("", "", 0)] * 2
    ours, theirs = few.snapshot(), many.snapshot()
    reports = [f"{name}.{end}" for name in "abc" for end in ("json", "html", "pdf")]
    assert [name for name in reports if ours[name] != theirs[name]] == []


def test_a_dataset_that_kills_its_worker_fails_alone(project):
    done = project.finish("-j2", before=while_analysing("b", "os.kill(os.getpid(), 9)"))
    assert done.returncode == 1
    assert [record["status"] for record in project.records().values()] == [
        *("built", "failed", "built")
    ]
    assert "killed" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_worker_killed_once_costs_nothing(project):
    once = "os.path.exists('killed') or (os.mkdir('killed'), os.kill(os.getpid(), 9))"
    assert project.finish("-j1", before=while_analysing("b", once)).returncode == 0
    assert (project.folder / "killed").exists()
    assert project.estimate("b") == pytest.approx(140.3)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_no_lock(project, inline, until, stop):
    run = project.start("-j2", before=HANG_ON_B, env=os.environ | {"TMPDIR": str(project.folder)})
    until(lambda: (project.out / "a.json").exists() and (project.out / "c.json").exists())
    workers = psutil.Process(run.pid).children()
    # A terminal and systemd signal the whole group; the out-of-memory killer picks one process.
    (os.kill if stop == signal.SIGKILL else os.killpg)(run.pid, stop)
    _, stderr = run.communicate(timeout=60)
    assert run.returncode == -stop
    assert "Traceback" not in stderr
    assert workers and until(lambda: all(map(is_gone, workers)))
    assert not list(project.folder.glob("bootreport-*"))
    if stop != signal.SIGKILL:
        assert "stopped" in project.records()["b"]["error"]
    assert project.built(wait=0) == "b"


def test_ctrl_c_on_windows_exits_where_the_signal_would_give_status_3(project):
    done = project.finish(
        before="""
        from bootreport import cli
        def execute(arguments):
            sys.platform = "win32"
            raise KeyboardInterrupt
        cli.execute = execute
        """
    )
    assert done.returncode == 130


def test_a_second_run_waits_its_turn(project, until):
    project.write_manifest("b")
    hold = "os.mkdir('held'); list(iter(lambda: time.sleep(0.01) or os.path.exists('held'), False))"
    first = project.start(before=while_analysing("b", hold))
    until((project.folder / "held").exists)
    second = project.start()
    assert second.stdout.readline().startswith("Waiting for another run")
    (project.folder / "held").rmdir()
    assert "1 built" in first.communicate()[0]
    assert "1 unchanged" in second.communicate()[0]


def test_a_write_that_the_system_refuses_keeps_the_old_report(project, inline):
    project.write_manifest("a")
    project.run()
    project.write_data("a", 5)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    # Set in the coordinator alone, just before it writes, so that no cache is cut short.
    done = project.finish(
        before=f"""
        from bootreport.batch import builds
        real = builds.with_numbers
        def with_numbers(*arguments):
            report = real(*arguments)
            {limit}
            return report
        builds.with_numbers = with_numbers
        """
    )
    assert done.returncode == 5
    assert "Cannot write" in done.stderr
    assert "Traceback" not in done.stderr
    assert project.estimate("a") == pytest.approx(40.3)
    assert project.built() == "a"


def test_without_pango_the_rest_is_written_and_pdfs_follow_later(project, inline):
    project.write_manifest("ab")
    no_pango = """
        import cffi
        real = cffi.FFI.dlopen
        def dlopen(ffi, name, *flags):
            if "pango" in str(name):
                raise OSError(f"cannot load library {name!r}")
            return real(ffi, name, *flags)
        cffi.FFI.dlopen = dlopen
    """
    done = project.finish("--quiet", formats="html,pdf", before=no_pango)
    assert (done.returncode, done.stdout) == (4, "")
    assert done.stderr.count("libpango-1.0-0") == 1
    assert project.records()["a"]["files"] == ["a.html", "a.json"]
    assert project.built(formats="html,pdf") == "ab"
    assert (project.out / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_terminal_sees_progress_within_one_dataset(project):
    project.write_groups("a", 600)
    project.write_manifest("a", a='by = "site"\ndetails = 0')
    slowly = "time.sleep(0.2)"
    ours, theirs = os.openpty()
    run = project.start(
        "-j1",
        before=while_analysing("a", slowly),
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    screen = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            screen += chunk
    run.communicate()
    assert run.returncode == 0
    assert len({share for share in range(100) if f" {share}%".encode() in screen}) >= 2
    assert screen.rfind(b"\x1b[?25h") > screen.rfind(b"\x1b[?25l")  # the cursor is back


def test_a_closed_pipe_does_not_stop_the_run(project):
    run = project.start()
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == ("", 0)
    assert len(project.records()) == 3


def test_a_script_without_a_main_guard_runs_once(project):
    script = project.folder / "script.py"
    script.write_text(
        "import numpy, bootreport\n"
        "print('top')\n"
        "print(bootreport.run('manifest.toml', out='outputs', formats='json', only='a').ok)\n"
    )
    done = subprocess.run([sys.executable, script], cwd=project.folder, capture_output=True)
    assert (done.stdout, done.stderr) == (b"top\nTrue\n", b"")


def test_a_read_only_home_gets_a_cache_that_lasts(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    caches = set()
    for _ in range(2):
        monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / "home")})
        prepare_environment()
        caches.add(os.environ["XDG_CACHE_HOME"])
    assert [os.path.dirname(cache) for cache in caches] == [str(tmp_path)]  # noqa: PTH120
