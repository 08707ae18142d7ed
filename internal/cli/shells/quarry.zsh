#compdef quarry
# Completion for quarry in zsh. The program works out the choices.

_quarry() {
	local program=${(Q)words[1]} line result=1
	local -a reply choices
	reply=("${(@f)$("${program/#\~\//$HOME/}" complete-for-shell "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")
	[[ $PREFIX == --*=* ]] && compset -P 1 '*='
	for line in "${(@)reply[2,-1]}"; do
		line=${${line%%$'\t'*}//(#m)[\\:]/\\$MATCH}${${(M)line%%$'\t'*}/$'\t'/:}
		choices+=("$line")
	done
	_describe value choices && result=0
	case $reply[1] in
	files) _files && result=0 ;;
	folders) _files -/ && result=0 ;;
	esac
	return result
}

if [[ $funcstack[1] == _quarry ]]; then
	_quarry "$@" # loaded from $fpath
else
	compdef _quarry quarry
fi
