# Completion of benchvet for bash. The build appends `_benchvet_runs_sql`, and
# `_benchvet_hint VERB PLACE`, which prints what to offer. PLACE is an option that takes a value,
# "options", "operands" or "program".
# shellcheck shell=bash

_benchvet_runs() {
    echo last
    "${1/#\~\//$HOME/}" query --csv "$(_benchvet_runs_sql)" 2>/dev/null | tail -n +2
}

# Bash has split the line at "=" too, so `--color=a` is three words.
_benchvet_find_hint() {
    local verb=${COMP_WORDS[1]} before=${COMP_WORDS[COMP_CWORD - 1]} hint='' i

    ((COMP_CWORD > 1)) || verb=
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        hint=$(_benchvet_hint "$verb" program)
        [[ $hint && $before != -- ]] && hint='file'
        echo "${hint:-$(_benchvet_hint "$verb" operands)}"
        return
    done
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $before == -* ]] && hint=$(_benchvet_hint "$verb" "$before")
    [[ ! $hint && $1 == -* ]] && hint=$(_benchvet_hint "$verb" options)
    echo "${hint:-$(_benchvet_hint "$verb" operands)}"
}

_benchvet() {
    local typed=$2 word
    local -a hint words

    COMPREPLY=()
    read -ra hint <<<"$(_benchvet_find_hint "$typed")"
    case ${hint[0]-} in
    words) words=("${hint[@]:1}") ;;
    run) mapfile -t words < <(_benchvet_runs "$1") ;;
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
    command)
        compopt -o default
        [[ $typed == */* || ! $typed ]] || mapfile -t words < <(compgen -c -- "$typed")
        ;;
    esac
    # Not `compgen -W`, which would expand what a history holds.
    for word in "${words[@]}"; do
        [[ $word == "$typed"* ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
    done
    return 0
}

complete -F _benchvet benchvet
