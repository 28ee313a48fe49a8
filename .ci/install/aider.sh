#!/bin/bash
# Aider, which the real tests drive as a bridge and as a client.
set -euo pipefail
version=0.86.2
venv=${TOOLS:?}/aider-$version

if [ ! -e "$venv/installed" ]; then
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install -q "aider-chat==$version" >&2
  touch "$venv/installed"
fi
echo "export TEST_AIDER=$venv/bin/aider"
