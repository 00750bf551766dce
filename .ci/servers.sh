#!/bin/sh
# Installs the database servers and the browser that the tests and the lab start for themselves. Does nothing if they are there.
set -eu

# True if test/support/server.ts would find program $1: in folder $2 if that is set, else on PATH or in the folders after it.
installed() {
  program=$1 chosen=$2
  shift 2
  if [ -n "$chosen" ]; then
    [ -x "$chosen/$program" ] && return 0
    echo "There is no $program in $chosen." >&2
    exit 1
  fi
  command -v "$program" >/dev/null && return 0
  for folder in "$@"; do [ -x "$folder/$program" ] && return 0; done
  return 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

if ! installed initdb "${HARDWON_POSTGRES_BIN:-}" /usr/lib/postgresql/*/bin; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
fi

if ! installed pgbouncer "${HARDWON_PGBOUNCER_BIN:-}" /usr/sbin; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends pgbouncer
fi

if ! installed chromium "${HARDWON_CHROMIUM_BIN:-}"; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
fi

if ! python3 -c 'import ensurepip, venv' 2>/dev/null; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv
fi

mongodb="${XDG_CACHE_HOME:-$HOME/.cache}/hardwon/mongodb"
if ! installed mongod "${HARDWON_MONGODB_BIN:-}" "$mongodb/bin"; then
  if ! command -v micromamba >/dev/null; then
    echo 'MongoDB is missing. Install micromamba, put mongod on PATH, or set HARDWON_MONGODB_BIN to its folder.' >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$mongodb" --channel conda-forge 'mongodb>=7'
fi
