#!/bin/sh
# `npm run test:frameworks [-- SUITE...]`: these frameworks need Node 22, so an older Node is replaced by conda-forge's.
set -eu
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; then
  node="${XDG_CACHE_HOME:-$HOME/.cache}/hardwon/node-26"
  [ -x "$node/bin/node" ] || micromamba create --yes --quiet --prefix "$node" --channel conda-forge nodejs=26
  export PATH="$node/bin:$PATH"
fi
exec node test/frameworks/run.mjs "$@"
