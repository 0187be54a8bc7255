# shellcheck shell=bash
# What the shell tests share. They run in a temporary folder, and stop at the first failure.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# expect PART TEXT
expect() {
  [[ $2 == *"$1"* ]] && return
  printf 'Line %s expected\n%s\nin\n%s\n' "${BASH_LINENO[0]}" "$1" "$2" >&2
  exit 1
}
