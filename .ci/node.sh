#!/bin/sh
# Prints the folder of one major version of Node, or of the newest `lts`. Installs it from conda-forge if it is missing.
set -eu
major=$1
[ "$major" != lts ] || major=26
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/hardwon/node-$major"

[ -x "$prefix/bin/node" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "nodejs=$major" >&2
echo "$prefix/bin"
