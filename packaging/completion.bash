# Completion of gfxmc and its links in bash. The command itself lists the choices.

_gfxmc() {
    # bash breaks words at = and :, so these come from the line itself.
    local line=${COMP_LINE:0:COMP_POINT} words choice
    local current=${line##*[[:space:]]}
    read -ra words <<<"${line%"$current"}"
    local program=("${1/#\~\//$HOME/}")
    [[ $1 != *gfxmc ]] || program+=("${words[@]:1:1}")
    COMPREPLY=()
    while IFS=$'\t' read -r choice _; do
        COMPREPLY+=("${choice#"${current%"$2"}"}")
    done < <("${program[@]}" "--complete=${words[-1]}"$'\n'"$current" 2>/dev/null)
}

complete -o default -F _gfxmc @programs@
