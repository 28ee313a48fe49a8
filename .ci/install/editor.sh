#!/bin/bash
# Installs a real VS Code (code-server) and a browser to drive it, for `npm run test:editor`.
set -euo pipefail

prefix=$TOOLS/code-server
{
  [ -f "$prefix/share/code-server/out/node/entry.js" ] || micromamba create -y -p "$prefix" -c conda-forge code-server=4.114
  command -v chromium || { apt-get update && apt-get install -y chromium; }
} >&2

echo "export CODE_SERVER=$prefix"
