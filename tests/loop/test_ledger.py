import sqlite3
from contextlib import closing

import pytest

from savefold.common.errors import InputError
from savefold_daemon.ledger import database
from savefold_daemon.ledger.database import MIGRATIONS, connect, note, set_note


def schema(db):
    return [tuple(row) for row in db.execute("SELECT sql FROM sqlite_master ORDER BY name")]


def made_with(migrations, path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(database, "MIGRATIONS", migrations)
        with closing(connect(path, create=True)) as db:
            set_note(db, "kept", 1)
            return schema(db)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS)))
def test_each_older_schema_migrates_to_the_current_one(tmp_path, monkeypatch, version):
    made_with(MIGRATIONS[:version], tmp_path / "old", monkeypatch)
    with closing(connect(tmp_path / "old")) as db:
        assert (schema(db), note(db, "kept")) == (made_with(MIGRATIONS, tmp_path / "new", monkeypatch), 1)


def test_a_migration_that_fails_changes_nothing(tmp_path, monkeypatch):
    before = made_with(MIGRATIONS, tmp_path / "db", monkeypatch)
    (tmp_path / "bad.sql").write_text("DROP TABLE notes;\nSELECT nothing;\n")
    with pytest.raises(InputError):
        made_with([*MIGRATIONS, tmp_path / "bad.sql"], tmp_path / "db", monkeypatch)
    with closing(connect(tmp_path / "db")) as db:
        assert (schema(db), note(db, "kept")) == (before, 1)


def test_a_newer_or_damaged_ledger_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer")) as db:
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    (tmp_path / "damaged").write_text("not a database" * 100)
    for name, words in (("newer", "Upgrade savefold"), ("damaged", "backup")):
        with pytest.raises(InputError, match=words):
            connect(tmp_path / name)
