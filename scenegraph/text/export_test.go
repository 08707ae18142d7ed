package text

// Census returns the rows, the attachments and the trimmings of a scene's text.
func Census(source string) [3]int {
	c := takeCensus([]byte(source))
	return [...]int{c.rows, c.attachments, c.trimmings}
}
