# Completion for quarry in bash 4 or later. The program works out the choices.

_quarry() {
	local reply
	mapfile -t reply < <("${1/#\~\//$HOME/}" complete-for-shell "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
	COMPREPLY=("${reply[@]:1}")
	case ${reply[0]-} in
	files) compopt -o default ;;
	folders) compopt -o dirnames ;;
	esac
}

complete -F _quarry quarry
