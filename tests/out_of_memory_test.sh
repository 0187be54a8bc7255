#!/usr/bin/env bash
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/support/checks.sh"

# Each session's name has to be kept, and they never end.
sessions() { awk 'BEGIN { print "request,at_s,session"; for (;;) printf "%d,0,%0100d\n", ++n, n }'; }
said=$(sessions | (ulimit -v 200000 && "$AMPFLOW" replay - --threads 1 2>&1 || echo "status $?")) || true
expect 'error: out of memory' "$said"
expect 'status 2' "$said"
