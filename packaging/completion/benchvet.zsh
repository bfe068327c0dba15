#compdef benchvet
# Completion of benchvet for zsh. The build appends `_benchvet_runs_sql`, `_benchvet_verbs`, and
# `_benchvet_specs VERB`, which sets `specs` and `takes_program`.

_benchvet_runs() {
    local -a runs=(${(f)"$($program query --csv "$(_benchvet_runs_sql)" 2>/dev/null)"}) expl

    _wanted -V runs expl run compadd -- last $runs[2,-1]
}

_benchvet() {
    local program=${(Q)words[1]} takes_program dashes
    local -a specs

    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
        _arguments '--help[list the verbs]' '--version[show the versions]' '*:verb:_benchvet_verbs'
        return
    fi
    _benchvet_specs $words[2]
    dashes=$words[(ie)--]
    if ((takes_program && dashes < CURRENT)); then
        shift $dashes words
        ((CURRENT -= dashes))
        _normal -p benchvet
    else
        shift words
        ((CURRENT--))
        _arguments -s -S : $specs
    fi
}
