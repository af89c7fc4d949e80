#!/usr/bin/env bash
# Install what a local Kafka and Postgres need, if it is not here yet.
set -euo pipefail
cd "$(dirname "$0")/../.."

packages=()
command -v java >/dev/null || packages+=(default-jre-headless)
[ -e .venv/kafka/complete ] || command -v mvn >/dev/null || packages+=(maven)
command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
    packages+=(postgresql)

[ ${#packages[@]} = 0 ] || deploy/local/install.sh "${packages[@]}"

if [ ! -e .venv/kafka/complete ]; then
    mvn --quiet --batch-mode --file deploy/local/pom.xml -DoutputDirectory="$PWD/.venv/kafka" \
        org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies
    touch .venv/kafka/complete
fi
