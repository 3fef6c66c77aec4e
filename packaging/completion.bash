# shellcheck shell=bash
# Completion for bash, and for zsh after bashcompinit. Commands and flags come from --help.

_numport() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} choices line
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --level) choices="quick standard deep" ;;
    --suite | --require) choices="blas threads abi mpi gloo cuda perf" ;;
    --launcher) choices="slurm mpirun" ;;
    --kernel) choices="auto all" ;;
    --toolchain) choices="system gcc4.8 gcc5 gcc9" ;;
    --filter) choices=$("$program" list) ;;
    *)
      if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')"
      elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z-]*\).*/\2/p')
      fi
      ;;
  esac
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("$line")
  done < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _numport numport
