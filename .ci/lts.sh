#!/bin/sh
# Runs the suite on the newest LTS of Node, from conda-forge. It works in a clone of HEAD, since SQLite's addon is
# compiled for one Node.
set -eu
major=26
cache="${XDG_CACHE_HOME:-$HOME/.cache}/hardwon"
node="$cache/node-$major"
clone="$cache/clone-$major"

[ -x "$node/bin/node" ] || micromamba create --yes --quiet --prefix "$node" --channel conda-forge "nodejs=$major"
[ -d "$clone" ] || git init --quiet "$clone"
git -C "$clone" fetch --quiet "$(git rev-parse --show-toplevel)" HEAD
git -C "$clone" checkout --quiet --force --detach FETCH_HEAD

cd "$clone"
export PATH="$node/bin:$PATH" npm_config_nodedir="$node"
node --version
npm test -- "$@"
