#!/bin/bash
# Installs Debian's Chromium, for `npm run test:browser` and `npm run test:editor`.
set -euo pipefail

if ! command -v chromium >/dev/null; then
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >&2
fi
echo "export CHROMIUM=$(command -v chromium)"
