# Completes voxmill's subcommands and flags from its own help, and leaves all else to file names.
# shellcheck shell=bash

_voxmill() {
  local program=$1 word=$2 subcommands=() choices
  if ((COMP_CWORD > 1)); then subcommands=("${COMP_WORDS[1]}"); fi
  if [[ ${COMP_WORDS[1]} == models ]] && ((COMP_CWORD > 2)); then subcommands+=("${COMP_WORDS[2]}"); fi
  if [[ $word == -* ]]; then
    choices='s/^  \(-.,\)\? \{0,8\}\(--[a-z-]*\).*/\2/p'
  else
    choices='/^Subcommands:/I,/^$/s/^  \([a-z]\+\) .*/\1/p'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$("$program" "${subcommands[@]}" --help 2>/dev/null | sed -n "$choices")" -- "$word")
}

complete -o default -F _voxmill voxmill
