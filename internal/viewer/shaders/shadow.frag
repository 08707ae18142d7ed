void main() {
	if (alphaCutoff > 0 && readColor().a < alphaCutoff) discard;
}
