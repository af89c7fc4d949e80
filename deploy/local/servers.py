"""A real Kafka broker and a real Postgres server as child processes, on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import psycopg2

_JARS = Path(__file__).parents[2] / ".venv/kafka/*"  # provision.sh fetches them
_START_SECONDS = 120
CLUSTER_ID = "bW9vZHRpZGUtbG9jYWwtMQ"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Server:
    """Its data is in `folder`, and outlives a stop."""

    _STOP_SIGNAL = signal.SIGTERM

    def __init__(self, folder: Path, port: int) -> None:
        self.folder, self.port = folder.resolve(), port
        self.folder.mkdir(parents=True, exist_ok=True)

    def start(self) -> None:
        self._launch()
        deadline = time.monotonic() + _START_SECONDS
        while not self._answers():
            if time.monotonic() > deadline or self._has_died():
                self.crash()
                raise RuntimeError(f"{type(self).__name__} did not start:\n{self._log()[-2000:]}")
            time.sleep(0.1)

    def stop(self) -> None:
        self._signal(self._STOP_SIGNAL)

    def crash(self) -> None:
        self._signal(signal.SIGKILL)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _launch(self) -> None:
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError

    def _spawn(self, *command: object, **options: Any) -> None:
        with (self.folder / "server.log").open("w") as log:
            self._process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, start_new_session=True, **options
            )

    def _signal(self, number: int) -> None:
        self._process.send_signal(number)
        self._process.wait()

    def _has_died(self) -> bool:
        return self._process.poll() is not None

    def _log(self) -> str:
        return (self.folder / "server.log").read_text()


class Kafka(Server):
    """One node in KRaft mode. `listeners` adds to the plain one, as {protocol: port}."""

    _BIND = "127.0.0.1"

    def __init__(
        self,
        folder: Path,
        port: int,
        listeners: Mapping[str, int] = {},
        properties: Mapping[str, object] = {},
    ) -> None:
        super().__init__(folder, port)
        self.address = f"127.0.0.1:{port}"
        self.listeners = {"PLAINTEXT": port, **listeners}
        controller = f"127.0.0.1:{free_port()}"
        bound = [f"{name}://{self._BIND}:{at}" for name, at in self.listeners.items()]
        advertised = [f"{name}://127.0.0.1:{at}" for name, at in self.listeners.items()]
        self.properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": ",".join([*bound, f"CONTROLLER://{controller}"]),
            "advertised.listeners": ",".join(advertised),
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{name}:{name}" for name in self.listeners)]
            ),
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "broker.session.timeout.ms": 3_000,  # how long a crashed broker's successor waits
            "broker.heartbeat.interval.ms": 500,
            **properties,
        }

    def _write_properties(self) -> Path:
        path = self.folder / "server.properties"
        path.write_text("".join(f"{name}={value}\n" for name, value in self.properties.items()))
        return path

    def _launch(self) -> None:
        path = self._write_properties()
        java = [
            "java",
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            str(_JARS),
        ]
        if not (self.folder / "data/meta.properties").exists():
            format_ = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", str(path)]
            subprocess.run([*java, *format_], check=True, capture_output=True)
        self._spawn(*java, "kafka.Kafka", path)

    def _answers(self) -> bool:
        """A request for its API versions, which a broker answers only once it is serving."""
        request = bytes.fromhex("0000000a 0012 0000 00000001 ffff")
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
                connection.sendall(request)
                return bool(connection.recv(4))
        except OSError:
            return False


class Postgres(Server):
    _STOP_SIGNAL = signal.SIGINT  # its fast shutdown

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__(folder, port)
        self._password_file = self.folder / "password"
        if not self._password_file.exists():
            self._password_file.touch(mode=0o600)
            self._password_file.write_text(secrets.token_hex(16))
        self.password = self._password_file.read_text()

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://moodtide:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        name = f"moodtide_{secrets.token_hex(4)}"
        with closing(psycopg2.connect(self.url())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def crash(self) -> None:
        self._signal(signal.SIGQUIT)  # ends every backend at once, and recovery follows

    def _launch(self) -> None:
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = Path(shutil.which("initdb") or debian[-1]).resolve()
        owner: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # the server refuses to run as root
            owner |= {"user": "nobody", "extra_groups": []}
            for path in self.folder, self._password_file:
                shutil.chown(path, "nobody")
        data = self.folder / "data"
        if not data.exists():
            options = ["-U", "moodtide", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
            create = [str(initdb), "-D", str(data), f"--pwfile={self._password_file}", *options]
            subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **owner)
        listen = ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        tuning = ["-c", "shared_buffers=512MB", "-c", "max_wal_size=4GB"]
        self._spawn(initdb.with_name("postgres"), "-D", data, *listen, *tuning, **owner)

    def _answers(self) -> bool:
        try:
            psycopg2.connect(self.url(), connect_timeout=5).close()
        except psycopg2.OperationalError:
            return False
        return True
