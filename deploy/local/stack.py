"""`make stack`: what docker-compose.yml deploys, as local processes with their data in .stack."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from deploy.local.servers import Kafka, Postgres

HOME = Path(os.environ.get("STACK_HOME", ".stack")).resolve()
KAFKA_PORT, POSTGRES_PORT = 19092, 15432
MOODTIDE = [sys.executable, "-m", "moodtide"]


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as running, suppress(KeyboardInterrupt):
        postgres = running.enter_context(Postgres(HOME / "postgres", POSTGRES_PORT))
        (HOME / "kafka").mkdir(mode=0o700, exist_ok=True)
        kafka = running.enter_context(Kafka(HOME / "kafka", KAFKA_PORT))
        settings = {
            "MOODTIDE_DB": postgres.url(),
            "MOODTIDE_KAFKA": kafka.address,
            "MOODTIDE_KEY_FILE": str(HOME / "keys/pseudonym.key"),
            "MOODTIDE_CONFIG": str(Path("deploy/moodtide.toml").resolve()),
        }
        os.environ.update(settings)
        (HOME / "env").touch(mode=0o600)
        (HOME / "env").write_text("".join(f"export {k}='{v}'\n" for k, v in settings.items()))
        subprocess.run([*MOODTIDE, "migrate"], check=True)

        has_token = os.environ.get("MOODTIDE_X_BEARER_TOKEN")
        method = os.environ.get("COLLECT_METHOD") or ("recent" if has_token else "demo")
        commands = ["worker"], ["schedule"], ["serve"], ["collect", "--method", method]
        services = []
        for command in () if os.environ.get("SERVICES") == "none" else commands:
            services.append(subprocess.Popen([*MOODTIDE, *command], start_new_session=True))
            running.callback(services[-1].wait)
            running.callback(services[-1].terminate)
        print(f"Running. Ctrl-C stops it. In another terminal:\n  . {HOME / 'env'}", flush=True)
        print("  .venv/bin/moodtide status\n  .venv/bin/moodtide alerts", flush=True)
        while all(service.poll() is None for service in services):
            time.sleep(1)
        sys.exit("A service has ended: see its last lines above.")


if __name__ == "__main__":
    main()
