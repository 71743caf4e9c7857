import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import pytest

from bootreport import DataError
from bootreport.load import load_dataset, read_source
from bootreport.load.readers import server
from bootreport.load.readers import sql as database
from bootreport.manifest import Dataset

PASSWORD = "p@ss/w:rd%41"
SETUP = """
create table results (site text, day date, x decimal(8, 3));
insert into results values
    ('A', '2031-01-01', 1.234), ('A', '2031-01-02', 2.5), ('A', '2031-01-03', null),
    ('B', '2031-01-01', 99);
"""
QUERY = "select day, x from results where site like 'A%' -- ours; not B\norder by day;"


@pytest.fixture(scope="module")
def postgres():
    """Start a server of the tests' own, reached only through a socket in its folder."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        run("initdb", "-U", "lab", "--pwfile=password", "--auth=scram-sha-256", "--no-sync")
        run("pg_ctl", "-w", "-l", "log", "-o", f"-k {folder} -h '' -F", "start")
        yield folder
        run("pg_ctl", "-m", "immediate", "stop")


def postgres_url(folder, password="${LAB_PASSWORD}"):
    return f"postgresql://lab:{password}@/postgres?host={folder}"


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def store(request, tmp_path, monkeypatch):
    """Give the keys that name a filled database, and a function that changes it."""
    path = tmp_path / "lab #1.db"
    keys = {"file": path}
    if request.param == "postgresql":
        folder = request.getfixturevalue("postgres")
        monkeypatch.setenv("LAB_PASSWORD", PASSWORD)
        keys = {"database": postgres_url(folder)}

    def change(script):
        if request.param == "sqlite":
            with closing(sqlite3.connect(path)) as connection:
                connection.executescript(script)
        elif request.param == "duckdb":
            with duckdb.connect(path) as connection:
                connection.execute(script)
        else:
            with psycopg.connect(
                host=folder, user="lab", password=PASSWORD, dbname="postgres"
            ) as c:
                c.execute(script)

    change(f"drop table if exists results; {SETUP}")
    return keys, change


def dataset_of(keys, query=QUERY, folder=None):
    keys = {"id": "test", "column": "x", "query": query, **keys}
    return Dataset.model_validate(keys, context=folder)


def test_a_query_gives_its_rows(store):
    dataset = dataset_of(store[0])
    loaded = load_dataset(dataset, read_source(dataset))
    assert loaded.groups[0].sample.values.tolist() == [1.234, 2.5]
    assert loaded.source.rows.read == 3
    assert "p@ss" not in repr((loaded, dataset))


def test_only_what_the_query_returns_decides_a_rebuild(store):
    keys, change = store
    before = read_source(dataset_of(keys)).fingerprint
    change("insert into results values ('B', '2031-01-04', 7)")
    assert read_source(dataset_of(keys)).fingerprint == before
    change("insert into results values ('A', '2031-01-04', 7)")
    assert read_source(dataset_of(keys)).fingerprint != before


def test_a_query_cannot_write(store):
    keys, _ = store
    before = read_source(dataset_of(keys)).fingerprint
    for query in (
        "delete from results returning x",
        "select 1; commit; delete from results",
        "select * into other from results",
        "with kept as (select 1) delete from results returning x",
        "with gone as (delete from results returning x) select x from gone",
    ):
        with pytest.raises(DataError, match="only read"):
            read_source(dataset_of(keys, query))
    assert read_source(dataset_of(keys)).fingerprint == before


def test_a_query_writes_no_file(store, tmp_path):
    keys, _ = store
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for target in (tmp_path / "new.csv", tmp_path / "lab #1.db", tmp_path / "lab #1.db.wal"):
        for query in (
            f"select $$'$$; copy results to '{target}'; select $$'$$ as x",
            f"with c as (copy results to '{target}' (use_tmp_file false)) select 1 as x from c",
            f"copy (pivot results on site using sum(x)) to '{target}' (use_tmp_file false)",
            f"select * from enable_logging(storage = 'file', storage_path = '{target}')",
            f"vacuum into '{target}'",
            f"attach '{target}' as other",
        ):
            with pytest.raises(DataError):
                read_source(dataset_of(keys, query))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "query",
    ["select $$'$$; drop table r", "select 1 /*!50000into outfile 'a'*/", "/*!do 1*/ select 1"],
)
def test_a_server_without_a_cursor_is_sent_nothing_that_may_write(query):
    server.check_only_reads("-- ours\n(select x from r);")
    with pytest.raises(DataError, match="only read"):
        server.check_only_reads(query)


def test_a_semicolon_in_a_text_is_no_second_statement(store):
    dataset = dataset_of(store[0], "select x from results where site not in ('A', '; into')")
    assert load_dataset(dataset, read_source(dataset)).groups[0].sample.values.tolist() == [99]


def test_an_endless_query_is_given_up(store, monkeypatch):
    for module in (database, server):
        monkeypatch.setattr(module, "QUERY_SECONDS", 0.3)
    query = "with recursive n(x) as (select 1 union all select 1 - x from n) select max(x) from n"
    with pytest.raises(DataError, match="longer than the limit"):
        read_source(dataset_of(store[0], query))


def test_duckdbs_types_keep_their_meaning(tmp_path):
    duckdb.connect(path := tmp_path / "lab.db").execute("create table t as select 1").close()
    query = """select 0.1::float as x, interval 90 minute as wait,
        (90071992547409920 + range)::decimal(20, 0) as id from range(2)"""

    def groups(**keys):
        dataset = Dataset(id="test", file=path, query=query, **keys)
        return load_dataset(dataset, read_source(dataset)).groups

    found = [(*group.key, *group.sample.values) for group in groups(column="x", by=["id"])]
    assert found == [("90071992547409920", 0.1), ("90071992547409921", 0.1)]
    assert groups(column="wait", unit="hours")[0].sample.values.tolist() == [1.5, 1.5]


def test_a_faulty_or_empty_query_is_explained(store):
    with pytest.raises(DataError, match="reslts"):
        read_source(dataset_of(store[0], "select x from reslts"))
    with pytest.raises(DataError, match="no rows"):
        read_source(dataset_of(store[0], "select x from results where x < 0"))


def test_sqlite_by_url_with_numbers_and_text_in_one_column(tmp_path):
    with closing(sqlite3.connect(tmp_path / "lab.db")) as connection:
        connection.executescript("create table r (x); insert into r values (1.234), ('<0.5'), (3);")
    dataset = dataset_of({"database": "sqlite:///lab.db"}, "select * from r", tmp_path)
    sample = load_dataset(dataset, read_source(dataset)).groups[0].sample
    assert (sample.values.tolist(), sample.detected.tolist()) == ([1.234, 0.5, 3], [1, 0, 1])


def test_no_message_shows_a_password(postgres, monkeypatch):
    monkeypatch.delenv("LAB_PASSWORD", raising=False)
    for url, words in (
        (postgres_url(postgres, "hunter@two"), "authentication failed"),
        (postgres_url(postgres, "hunter@two").replace("lab:", "lab@corp:"), "failed"),
        (postgres_url(postgres, "12/hunter@two"), "authentication failed"),
        (postgres_url(postgres, "hunter") + "&application_name=me@corp", "authentication failed"),
        (postgres_url(postgres), "LAB_PASSWORD"),
        ("postgresql//lab:hunter@two", "no URL"),
    ):
        with pytest.raises(DataError, match=words) as caught:
            read_source(dataset_of({"database": url}))
        assert "hunter" not in str(caught.value) and "two" not in str(caught.value)


def test_an_at_sign_in_an_option_does_not_end_the_password(postgres, monkeypatch):
    monkeypatch.setenv("LAB_PASSWORD", PASSWORD)
    keys = {"database": postgres_url(postgres) + "&application_name=me@corp"}
    dataset = dataset_of(keys, "select 1 as x, 'host=a password=hunter' as link")
    loaded = load_dataset(dataset, read_source(dataset))
    assert loaded.source.rows.used == 1
    assert not any(secret in repr(loaded) for secret in ("hunter", "p@ss", "p%40ss"))


def test_a_database_that_is_down_or_silent_fails_in_time(monkeypatch):
    monkeypatch.setattr(server, "CONNECT_SECONDS", 0.5)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as silent:
        dataset = dataset_of({"database": postgres_url(folder, "secret")})
        with pytest.raises(DataError, match="could not be read"):
            read_source(dataset)
        silent.bind(f"{folder}/.s.PGSQL.5432")
        silent.listen()
        with pytest.raises(DataError, match="did not answer"):
            read_source(dataset)
