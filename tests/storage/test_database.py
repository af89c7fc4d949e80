import stat
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from moodtide import Monitor, MoodtideError
from moodtide.storage.database import REVISION, Database
from moodtide.storage.migrations import alembic_config
from moodtide.storage.tables import metadata
from tests.support.posts import sql, tweet, write_lines


def test_the_migrations_arrive_at_the_tables(new_db):
    with Database(new_db(), create=True).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        scripts = ScriptDirectory.from_config(alembic_config(connection))
        assert scripts.get_current_head() == REVISION


def test_a_database_from_a_later_release_is_refused_and_left_whole(monitor):
    monitor.run(write_lines([tweet(1)]))
    before = monitor.ledger()
    sql(monitor, "UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(MoodtideError, match="newer moodtide"):
        Monitor(monitor.settings.db).alerts()
    assert monitor.ledger() == before


def test_another_key_is_refused(monitor, monkeypatch):
    monitor.run(write_lines([tweet(1)]))
    monkeypatch.setenv("MOODTIDE_KEY_FILE", "other.key")
    with pytest.raises(MoodtideError, match=r"other\.key is not the one"):
        Monitor(monitor.settings.db).run("posts.jsonl")


def test_a_new_file_is_for_its_owner_alone():
    Database("new.db", create=True)
    assert stat.S_IMODE(Path("new.db").stat().st_mode) == 0o600


def test_another_programs_database_is_not_touched():
    with Database("other.db", create=True).writing() as connection:
        connection.exec_driver_sql("DROP TABLE alembic_version")
    with pytest.raises(MoodtideError, match="not a moodtide database"):
        Monitor("other.db").alerts()
