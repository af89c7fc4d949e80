#!/usr/bin/env bash
# Install Debian packages.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "Install these first: $*" >&2
    exit 1
fi
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
