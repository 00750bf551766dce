#!/bin/sh
# Runs a command with Node 22 or later, which some hosts and frameworks need. An older Node gives way to the newest LTS.
set -eu
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)'; then
  PATH="$(sh "$(dirname "$0")/node.sh" lts):$PATH"
fi
exec "$@"
