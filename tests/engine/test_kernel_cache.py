import pytest

from bootreport.bootstrap.compiled import kernel


def double(x):
    return 2 * x


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_an_empty_cache_file_costs_one_compilation(tmp_path, monkeypatch, ending):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    kernel(double)(1)
    [file] = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(b"")
    healing, healed = kernel(double), kernel(double)
    assert (healing(2), healed(3)) == (4, 6)
    assert (len(healing.stats.cache_hits), len(healed.stats.cache_hits)) == (0, 1)


def test_damaged_machine_code_is_never_run(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    kernel(double)(1)
    [file] = tmp_path.rglob("*.nbc")
    content = file.read_bytes()
    file.write_bytes(content[:1024] + bytes(512) + content[1536:])
    healing = kernel(double)
    assert (healing(2), len(healing.stats.cache_hits)) == (4, 0)


def test_code_for_other_types_is_never_run(tmp_path, monkeypatch):
    """Two workers that compile at once may both take the same name for their file."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    first = kernel(double)
    first(1), first(1.5)
    for_ints, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_ints.read_bytes())
    assert kernel(double)(1.25) == 2.5
