# Completion of benchvet for fish. The build appends `__benchvet_runs_sql`, and the lines of each verb.

function __benchvet_verb
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end

function __benchvet_wants_verb
    __benchvet_verb ''; or __benchvet_verb help
end

function __benchvet_after_dashes
    contains -- -- (commandline -opc)
end

function __benchvet_program
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join -- ' ' (string escape -- $words) (commandline -ct | string collect -a))
end

function __benchvet_runs
    set -l words (commandline -opc)
    echo last
    command -q $words[1]; and $words[1] query --csv (__benchvet_runs_sql) 2>/dev/null | tail -n +2
end

complete -c benchvet -f
complete -c benchvet -n __benchvet_wants_verb -l help -d 'list the verbs'
complete -c benchvet -n __benchvet_wants_verb -l version -d 'show the versions'
