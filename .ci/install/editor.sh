#!/bin/bash
# Installs a real VS Code (code-server), for `npm run test:editor`.
set -euo pipefail

prefix=$TOOLS/code-server
[ -f "$prefix/share/code-server/out/node/entry.js" ] || micromamba create -y -q -p "$prefix" -c conda-forge code-server=4.114 >&2

echo "export CODE_SERVER=$prefix"
