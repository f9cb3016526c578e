#!/bin/sh
# The certified OpenID provider that the sign-on tests run on loopback.
set -eu

package="oidc-provider@9.16.1"
folder="$PWD/.scratch/oidc"

if ! command -v npm >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes npm
fi

if [ "$(cat "$folder/installed" 2>/dev/null)" != "$package" ]; then
    mkdir -p "$folder"
    npm install --prefix "$folder" --no-audit --no-fund --no-package-lock "$package"
    echo "$package" >"$folder/installed"
fi
