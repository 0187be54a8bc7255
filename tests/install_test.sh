#!/usr/bin/env bash
# install_test.sh BUILD CMAKE_PREFIX_PATH
# Installs, moves the result elsewhere, and uses it as another project would.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/support/checks.sh"

for component in program library; do cmake --install "$1" --prefix staged --component $component >/dev/null; done
mv staged usr
examples=usr/share/doc/ampflow/docs/examples

expect "\"completed\": $(($(wc -l <$examples/dbql.csv) - 1))" "$(usr/bin/ampflow replay $examples/dbql.csv --json)"
expect '.TH AMPFLOW 1' "$(<usr/share/man/man1/ampflow.1)"
expect '_ampflow' "$(<usr/share/bash-completion/completions/ampflow)"
expect 'Leon Sorokin' "$(<usr/share/doc/ampflow/LICENSE.uPlot)"

cmake -S $examples/link -B link -G Ninja -DCMAKE_PREFIX_PATH="$PWD/usr;$2" --log-level=WARNING
expect -ffp-contract=off "$(cmake --build link --verbose)"
# An AMP gives new work 50 AWTs, so the last ten of these wait.
printf '%s\n' request,at_s,each_s {1..60},0,1 >trace.csv
expect '10 of 60 requests waited for an AWT' "$(link/awt_waits trace.csv)"
