#!/bin/bash
# Node 24, which recent editors run the gateway on and which MCP's conformance suite needs.
set -euo pipefail

[ -x "$TOOLS/node24/bin/node" ] || micromamba create -y -q -p "$TOOLS/node24" -c conda-forge nodejs=24 >&2
echo "export TEST_NODE24=$TOOLS/node24/bin/node"
