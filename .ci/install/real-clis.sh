#!/bin/bash
# Installs the pinned CLIs and clients that `npm run test:real` and `npm run test:editor` drive.
set -euo pipefail

cd "$(dirname "$0")/../../test/real"
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
