#!/bin/sh
# Runs the suite on the newest LTS of Node, which uses node:sqlite. Its arguments are vitest's.
set -eu
cd "$(dirname "$0")/.."

# With the usual Node, since better-sqlite3 is compiled for the one that installs it.
node scripts/setup.mjs
PATH="$(sh .ci/node.sh lts):$PATH"
node --version
exec node node_modules/vitest/vitest.mjs run "$@"
