#compdef @programs@
# Completion of gfxmc and its links in zsh. The command itself lists the choices.

local -a program=($~words[1]) choices
[[ $service == gfxmc ]] && ((CURRENT > 2)) && program+=($words[2])
choices=(${(f)"$($program "--complete=$words[CURRENT-1]"$'\n'"$PREFIX" 2>/dev/null)"})
if (($#choices)); then
    choices=("${(@)choices%$'\t'}")
    choices=("${(@)choices/$'\t'/:}")
    _describe choice choices
else
    compset -P 1 '-*=' || compset -P '(@|-[IL])'
    _files
fi
