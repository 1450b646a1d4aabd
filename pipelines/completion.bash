# shellcheck shell=bash
# Bash completion for polyloom and its tools. The options are those that --help lists.

_polyloom() {
  local tool=("$1") word=$2 before=$3 choices
  [[ ${COMP_WORDS[1]-} != tune ]] || tool+=(tune)
  case $before in
  --algorithm) choices='pluto feautrier lamport identity' ;;
  --emit) choices='source headers target scop dep sched trafo qual trc tile comm' ;;
  --form) choices='fixed free' ;;
  --format) choices='html svg' ;;
  --colour) choices='statement tile owner step' ;;
  *)
    if [[ $word == -* ]]; then
      choices=$("${tool[@]}" --help 2>/dev/null | grep -oE '(^  |, )-[-a-zA-Z0-9]+' | tr -d ,)
    elif [[ $1 == *polyloom && $before == "$1" ]]; then
      mapfile -t COMPREPLY < <(compgen -W 'cc check tune' -f -- "$word")
      compopt -o filenames 2>/dev/null || true
      return 0
    else
      return 0
    fi
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _polyloom polyloom polyextract schedule trafo tile commgen scan polyview
