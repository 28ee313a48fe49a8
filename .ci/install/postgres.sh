#!/bin/bash
# Installs Debian's PostgreSQL. The tests start clusters of their own from its programs.
set -euo pipefail

newest() { printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1; }

if [ ! -x "$(newest)/initdb" ]; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql >&2
fi
echo "export POSTGRES_BIN=$(newest)"
