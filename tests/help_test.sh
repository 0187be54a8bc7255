#!/usr/bin/env bash
# Holds the help, the man page and the completion of the program in $AMPFLOW to what it really takes.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/support/checks.sh"

refusal() { "$AMPFLOW" "$@" 2>&1 || echo "status $?"; }

expect 'did you mean replay? If not, see ampflow --help' "$(refusal replya day.aft)"
expect 'did you mean --vary? If not, see ampflow sweep --help' "$(refusal sweep day.aft --vray=awt.total=80)"
expect 'put the command first' "$(refusal --json demo)"
expect $'"third"\n  fix:   see ampflow compare --help\nstatus 2' "$(refusal compare old new third)"
expect 'did you mean export-sql?' "$(refusal export)"
expect $'see ampflow generate --help; for example:\n         ampflow generate ' "$(refusal generate)"
expect '--system: the value is empty' "$(refusal topology --system '')"
expect '--change: the value is empty' "$(refusal topology --change= --json)"
expect '--set: the value is empty' "$(refusal topology --set awt.total=90 --set '')"
expect "$("$AMPFLOW" replay --help)" "$("$AMPFLOW" help replay)"
expect "$("$AMPFLOW" generate rows --print system)" "$("$AMPFLOW" generate rows --print SYSTEM)"
expect 'status 2' "$(refusal)"
[[ $("$AMPFLOW" --version) =~ ^ampflow\ [0-9]+\.[0-9]+\.[0-9]+$ ]]

# Offered, in brackets, for the last of these words.
offered() {
  COMP_WORDS=(ampflow "$@") COMP_CWORD=$#
  _ampflow
  echo "[ ${COMPREPLY[*]} ]"
}
eval "$("$AMPFLOW" --completion)"
expect '[ size sweep skew ]' "$(offered s)"
expect '[ --version ]' "$(offered --v)"
expect '[ --tolerance ]' "$(offered compare --t)"
expect '[ dmy mdy ]' "$(offered replay log.csv --date-order '')"
expect '[ awt.total= ]' "$(offered replay log.csv --set awt.to)"
expect '[  ]' "$(offered replay '')"

# An example is parsed but not run: --version answers first, once the whole line has been found sound.
ampflow() { "$AMPFLOW" --version "$@"; }
mpirun() { while [[ $1 != ampflow ]]; do shift; done && "$@"; }
if ampflow demo --no-such-option 2>/dev/null; then exit 1; fi

man_page=$("$AMPFLOW" --man | sed 's/\\&//g; s/\\-/-/g; s/\\(aq/'\''/g')
commands=$("$AMPFLOW" --help | awk '/^Commands:/ { listed = 1; next } !NF { listed = 0 } listed { print $1 }')
expect replay "$commands"
for command in '' $commands; do
  help=$("$AMPFLOW" ${command:+"$command"} --help)
  examples=$(sed -n '/^Examples:/,/^$/s/^  //p' <<<"$help")
  expect "ampflow $command" "$examples"
  while read -r example; do
    expect "$example" "$man_page"
    expect parsed "$(eval "$example" 2>&1 && echo parsed || echo "$example")"
  done <<<"$examples"
  options=$(offered ${command:+"$command"} --)
  while read -r option; do
    expect " $option " "$options"
    expect "$option" "$man_page"
  done < <(grep -oE '^  (-., ?)? *--[a-z-]+' <<<"$help" | grep -oE -- '--.*')
done
