"""Settings: the defaults, under a TOML file, under the environment, under the arguments."""

import os
import tomllib
from pathlib import Path

import msgspec
import platformdirs

from moodtide.aggregator.escalation import Rule
from moodtide.errors import MoodtideError
from moodtide.storage.retention import Retention

_ENVIRONMENT = {"db": "MOODTIDE_DB", "key_file": "MOODTIDE_KEY_FILE"}
_PATHS = "db", "key_file", "model"  # in a file, these are relative to it


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    db: str = "moodtide.db"
    key_file: str = ""
    model: str = ""  # the shipped model
    escalation: Rule = Rule()
    retention: Retention = Retention()

    @property
    def key_path(self) -> Path:
        """By default away from the database, so that a copy of its folder holds no key."""
        default = platformdirs.user_data_path("moodtide") / "pseudonym.key"
        return Path(self.key_file or default).expanduser()


def load_settings(config: Path | str | None = None, **arguments: Path | str | None) -> Settings:
    config = config or os.environ.get("MOODTIDE_CONFIG")
    settings = _read(Path(config)) if config else Settings()
    environment = {name: os.environ.get(variable) for name, variable in _ENVIRONMENT.items()}
    for overrides in environment, arguments:
        given = {name: str(value) for name, value in overrides.items() if value}
        settings = msgspec.structs.replace(settings, **given)
    return settings


def _read(path: Path) -> Settings:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        settings = msgspec.convert(table, Settings)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise MoodtideError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    beside = {
        name: str(path.parent / Path(table[name]).expanduser())
        for name in _PATHS
        if table.get(name) and "://" not in table[name]
    }
    return msgspec.structs.replace(settings, **beside)
