import subprocess
import sys

import pytest

import bootreport
from bootreport.cli import execute
from bootreport.render.wording.controls import inert

pytestmark = pytest.mark.usefixtures("inline")


def test_init_then_run_needs_no_arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(["init"]) == 0
    assert execute(["run", "--format", "json"]) == 0
    assert (tmp_path / "outputs" / "index.html").exists()
    manifest = (tmp_path / "manifest.toml").read_bytes()
    assert execute(["init"]) == 2
    assert (tmp_path / "manifest.toml").read_bytes() == manifest


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--jobs", "0"], "--jobs"),
        (["--jobs", "many"], "--jobs"),
        (["--format", "docx"], "html, pdf, json"),
        (["--format", ""], "html, pdf, json"),
        (["--only", "zzz"], "a, b, c"),
        (["--fail-on", "abov"], 'Did you mean "above"'),
        (["--froce"], "--froce"),
        (["--wait", "nan"], "--wait"),
        (["--scheduler", ""], "--scheduler"),
        (["--out", ""], "--out"),
    ],
)
def test_bad_usage_says_so_and_writes_nothing(project, capsys, monkeypatch, options, words):
    monkeypatch.chdir(project.folder)
    assert project.command(*options) == 2
    assert words in capsys.readouterr().err
    assert not list(project.folder.rglob("run.json"))
    assert not project.out.exists()


@pytest.mark.parametrize("text", [None, "[[dataset", '[[dataset]]\nid="a"\nfile="a.csv"\nlevle=1'])
def test_a_bad_manifest_writes_nothing(project, capsys, text):
    project.manifest.unlink()
    if text:
        project.manifest.write_text(text)
    assert project.command() == 2
    assert "manifest.toml" in capsys.readouterr().err
    assert not project.out.exists()


def test_out_must_be_a_folder(project, capsys):
    project.out.write_text("mine")
    assert project.command() == 2
    assert "is a file" in capsys.readouterr().err


def test_names_may_be_typed_loosely(project):
    assert project.command("--only", "A, c", formats="JSON") == 0
    assert list(project.records()) == ["a", "c"]


def test_a_log_gets_plain_lines(project, capsys):
    project.break_data("b")
    assert project.command() == 1
    out, err = capsys.readouterr()
    assert sorted(line.split() for line in out.splitlines()[:2]) == [["built", "a"], ["built", "c"]]
    assert out.splitlines()[2].startswith("2 built, 0 unchanged, 1 failed")
    assert err.split()[:2] == ["failed", "b:"]
    assert "\x1b" not in out + err


def test_quiet_prints_only_failures(project, capsys):
    assert project.command("--quiet") == 0
    assert capsys.readouterr() == ("", "")
    (project.folder / "c.csv").unlink()
    assert project.command("--quiet") == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert "c.csv" in err


def test_check_reads_everything_and_writes_nothing(project, capsys):
    project.break_data("a")
    before = set(project.folder.rglob("*"))
    assert execute(["check", str(project.manifest)]) == 1
    out, err = capsys.readouterr()
    assert "oops" in err
    assert "c.csv" in out
    assert set(project.folder.rglob("*")) == before


def test_users_text_stays_text(project, capsys):
    project.write_manifest("a", a='where = {"[red]x\\u001b[2J" = "1"}')
    project.command()
    err = capsys.readouterr().err
    assert "[red]x" in err
    assert "\x1b" not in err


def test_what_a_terminal_would_act_on_is_spelled_out():
    assert inert("a\x1b[0m\r\x9b\u202e µg/L") == "a\\x1b[0m\\r\\x9b\\u202e µg/L"


def test_fail_on_holds_when_nothing_is_rebuilt(project, capsys):
    project.write_manifest(a="threshold = 100", b="threshold = 100")
    for _ in range(2):
        assert project.command("--fail-on", "above", "--quiet") == 3
        assert "b: The average of “value” is above the threshold of 100." in capsys.readouterr().err
    assert project.command() == 0
    assert project.command("--fail-on", "inconclusive,too_few") == 0
    assert project.command("--fail-on", "above", "--only", "a") == 0
    datasets = project.run(fail_on=["below", "above"]).datasets
    assert [len(datasets[name].alerts) for name in "abc"] == [1, 1, 0]


def test_fail_on_attention_passes_only_what_is_shown_to_be_good(project, capsys):
    # The limits of a are about 37 and 43.
    for better, threshold, status in [("lower", 99, 0), ("lower", 41, 3), ("higher", 99, 3)]:
        project.write_manifest("a", a=f'better = "{better}"\nthreshold = {threshold}')
        for _ in range(2):
            assert project.command("--fail-on", "attention", "--quiet") == status
            assert (f"against {threshold}" in capsys.readouterr().err) == bool(status)
        assert project.records()["a"]["attention"] == bool(status)
    project.write_manifest("a", a="threshold = 41")
    assert project.command("--fail-on", "attention") == 2
    assert 'Add better = "lower"' in capsys.readouterr().err
    project.write_manifest("a", a="threshold = [30, 50]")
    assert project.command("--fail-on", "attention") == 0


def test_a_withheld_group_fails_every_run_until_it_is_mended(project, capsys):
    project.write_groups("a", 3)
    project.write_manifest("ab", a='by = ["site"]')
    data = project.folder / "a.csv"
    data.write_text(data.read_text().replace("136", "13b"))
    for status in ("built", "unchanged"):
        assert project.command("--quiet") == 1
        assert project.records()["a"]["status"] == status
        err = capsys.readouterr().err
        assert all(words in err for words in ("withheld", "site 1", "row 14"))
    assert project.estimate("a") == pytest.approx(40.3)
    assert "row 14" in project.read("results.csv")
    assert execute(["check", str(project.manifest)]) == 1
    assert project.command("--only", "b") == 0
    project.write_groups("a", 3)
    assert project.command() == 0


def test_a_failure_outranks_a_verdict_and_both_are_printed(project, capsys):
    project.write_manifest(b="threshold = 100")
    project.break_data("c")
    assert project.command("--fail-on", "above") == 1
    assert "value: above. Mean 140.3" in capsys.readouterr().err


def test_fail_on_without_a_threshold_says_that_it_is_idle(project, capsys):
    assert project.command("--fail-on", "above") == 0
    assert "nothing to judge" in capsys.readouterr().out


def test_a_fault_of_ours_is_no_traceback(project, capsys, monkeypatch):
    monkeypatch.setattr("bootreport.stages.analyse_groups", lambda *_, **__: 1 / 0)
    assert project.command("--only", "a") == 1
    err = capsys.readouterr().err
    assert "ZeroDivisionError" in err
    assert "Traceback" not in err
    assert "Traceback" in project.records()["a"]["traceback"]


def test_the_module_is_the_command():
    command = [sys.executable, "-m", "bootreport", "--version"]
    assert subprocess.check_output(command, text=True) == f"bootreport {bootreport.__version__}\n"


@pytest.mark.parametrize("option", ["--quiet", "--help"])
def test_help_and_an_idle_rerun_import_nothing_heavy(project, option):
    project.run()
    spy = """
        import atexit
        from bootreport import cli
        real = cli.execute
        def execute(arguments):
            atexit.register(lambda: print(*sys.modules, file=sys.stderr, flush=True))
            return real(arguments)
        cli.execute = execute
    """
    done = project.finish(option, before=spy)
    assert done.returncode == 0
    imported = set(done.stderr.split())
    assert "bootreport.cli" in imported
    heavy = {"pandas", "scipy.special", "numba", "matplotlib", "weasyprint", "rich", "loky"}
    heavy |= {"bootreport.stages", "bootreport.intervals"}
    heavy |= {"numpy"} if option == "--help" else set()
    assert not imported & heavy


def test_a_fault_outside_any_dataset_has_its_own_status(project, capsys, monkeypatch):
    monkeypatch.setattr("bootreport.manifest.read_manifest", lambda path: 1 / 0)
    assert project.command() == 6
    assert "ZeroDivisionError" in capsys.readouterr().err
