# Completion of reprise for bash.
_reprise() {
    # For each command, its options and what they take.
    local -A options=(
@commands
    )
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' takes='' row
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        mapfile -t COMPREPLY < <(compgen -W "${!options[*]} --help --version" -- "$word")
        return
    fi
    # What follows -- is an application's.
    for row in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $row == -- ]] && return
    done
    # Bash splits --name=value into three words.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    for row in ${options[${COMP_WORDS[1]:-none}]-}; do
        words+=" ${row%:*}"
        [[ ${row%:*} == "$before" ]] && takes=${row#*:}
    done
    case $takes,$word in
    targets,*)
        mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W 'ref cpu hip cuda' -- "${word##*,}")
        ;;
    ,-*) mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word") ;;
    nothing,*) compopt +o default 2>/dev/null ;;
    esac
    return 0
}
complete -o default -F _reprise reprise
