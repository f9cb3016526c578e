#!/bin/sh
# The browser that the web page's tests drive. Playwright uses the system's Chromium, and downloads none.
set -eu

if ! command -v chromium >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core
fi
