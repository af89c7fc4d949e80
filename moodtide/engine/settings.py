"""Settings: the defaults, under a TOML file, under the environment, under the arguments."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from moodtide.aggregator.events import Event
from moodtide.aggregator.rule import Rule
from moodtide.errors import MoodtideError

# Each setting's variable, and the settings that are paths, by their place in the file.
_ENVIRONMENT = {
    "db": "MOODTIDE_DB",
    "key_file": "MOODTIDE_KEY_FILE",
    "kafka.servers": "MOODTIDE_KAFKA",
    "metrics.host": "MOODTIDE_METRICS_HOST",
}
_PATHS = {"db", "key_file", "model", "ca_file", "cert_file", "drop_folder", "packs", "id_files"}

_Seconds = Annotated[int, msgspec.Meta(ge=1)]
_Days = Annotated[int, msgspec.Meta(ge=0, le=365)]


class _Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Retention(_Section, frozen=True):
    text_days: _Days = 30
    open_case_text_days: _Days = 180


class Kafka(_Section, frozen=True):
    servers: str = ""  # with none, collectors and the drop folder use the embedded engine
    topic: str = "moodtide.posts"
    replication_factor: int = -1  # the broker's default
    tls: bool = False
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    sasl_mechanism: Literal["", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = ""
    sasl_username: str = ""

    def __post_init__(self) -> None:
        if not self.tls and (self.ca_file or self.cert_file or self.sasl_mechanism == "PLAIN"):
            raise ValueError("certificates and PLAIN passwords need `tls = true`")


class Collect(_Section, frozen=True):
    basis: str = ""
    frames: tuple[str, ...] = ("depressed", "anxious", "normal")
    packs: tuple[str, ...] = ()
    monthly_posts: Annotated[int, msgspec.Meta(ge=0)] = 10_000  # about $50
    dollars_per_post: Annotated[float, msgspec.Meta(ge=0)] = 0.005
    id_files: tuple[str, ...] = ()
    api_url: str = "https://api.x.com"
    jetstream_url: str = "wss://jetstream2.us-east.bsky.network/subscribe"
    mastodon_server: str = ""
    hashtags: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = ("depression", "anxiety")


class Schedule(_Section, frozen=True):
    search: bool = False  # it costs money, so a token alone does not start it
    drop_folder: str = ""
    every_seconds: dict[str, _Seconds] = {}


class Notices(_Section, frozen=True):
    urls: tuple[str, ...] = ()  # Apprise's
    digest_hours: Annotated[float, msgspec.Meta(ge=0)] = 0
    console_url: str = "http://127.0.0.1:8000"


class Metrics(_Section, frozen=True):
    host: str = "127.0.0.1"


class Settings(_Section, frozen=True):
    db: str = "moodtide.db"
    key_file: str = ""
    model: str = ""  # the shipped model
    escalation: Rule = Rule()
    retention: Retention = Retention()
    events: tuple[Event, ...] = ()
    kafka: Kafka = Kafka()
    collect: Collect = Collect()
    schedule: Schedule = msgspec.field(default_factory=Schedule)
    notices: Notices = Notices()
    metrics: Metrics = Metrics()

    @property
    def key_path(self) -> Path:
        """By default away from the database, so that a copy of its folder holds no key."""
        default = platformdirs.user_data_path("moodtide") / "pseudonym.key"
        return Path(self.key_file or default).expanduser()


def load_settings(
    config: Path | str | None = None,
    *,
    db: Path | str | None = None,
    model: Path | str | None = None,
    kafka: str | None = None,
) -> Settings:
    config = config or os.environ.get("MOODTIDE_CONFIG")
    settings = _read(Path(config)) if config else Settings()
    environment = {name: os.environ.get(variable) for name, variable in _ENVIRONMENT.items()}
    arguments = {"db": db, "model": model, "kafka.servers": kafka}
    for name, value in *environment.items(), *arguments.items():
        if value:
            settings = _with(settings, name, str(value))
    return settings


def _with(section: Any, place: str, value: str) -> Any:
    name, _, inner = place.partition(".")
    new = _with(getattr(section, name), inner, value) if inner else value
    return msgspec.structs.replace(section, **{name: new})


def _read(path: Path) -> Settings:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return msgspec.convert(_anchored(table, path.parent), Settings)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise MoodtideError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _anchored(value: Any, folder: Path, name: str = "") -> Any:
    """Make the file's paths relative to its folder."""
    match value:
        case dict():
            return {key: _anchored(inner, folder, key) for key, inner in value.items()}
        case list():
            return [_anchored(item, folder, name) for item in value]
        case str() if value and name in _PATHS and "://" not in value:
            return str(folder / Path(value).expanduser())
    return value
