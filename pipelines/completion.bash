# shellcheck shell=bash
# Bash completion for polyloom and its tools. The options are those that --help lists.

_polyloom() {
  local tool=$1 word=$2 before=$3 choices
  case $before in
  --algorithm) choices='pluto feautrier lamport identity' ;;
  --emit) choices='source scop dep sched trafo qual trc tile' ;;
  *)
    [[ $word == -* ]] || return 0
    choices=$("$tool" --help 2>/dev/null | grep -oE '^  -[-a-zA-Z0-9]+')
    ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _polyloom polyloom polyextract schedule trafo tile scan
