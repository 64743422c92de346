#compdef reprise
local -a commands specs
local targets='_values -s , target ref cpu hip cuda' files=_files nothing=' '
@commands
if (( CURRENT == 2 )); then
    _describe command commands
    return
fi
shift words
(( CURRENT-- ))
_arguments -S $specs '*:file:_files'
