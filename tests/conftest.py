"""Every post in these tests is invented, except in those that read ../shared."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from moodtide import Monitor
from moodtide.classifier.inference import Classifier

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOODTIDE_KEY_FILE", str(tmp_path / "keys" / "pseudonym.key"))
    for name in "MOODTIDE_DB", "MOODTIDE_CONFIG":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder


@pytest.fixture(scope="session")
def classifier():
    return Classifier.load()


@pytest.fixture
def new_db(tmp_path):
    """Makes the location of an empty database each time it is called."""
    paths = (str(tmp_path / f"{number}.db") for number in range(10_000))
    return lambda: next(paths)


@pytest.fixture
def monitor(new_db):
    with Monitor(new_db()) as monitor:
        yield monitor
