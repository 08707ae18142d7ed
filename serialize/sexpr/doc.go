// Package sexpr reads and writes the syntax that all of Quarry's text files share.
//
//	; a comment runs to the end of its line
//	(keyword word -1.5e3 "text" (nested form))
//
// A form is a keyword and its arguments between parentheses. Keywords and words
// are the same in any case. In a string, \" is a quotation mark and every other
// backslash is itself, so "textures\new.png" is a path. A string that starts
// with # takes Go's escapes, and can hold any bytes: #"two\nlines".
//
// A [Reader] takes a file apart in one pass, without building a tree. A [Writer]
// lays forms out canonically, and [Format] does so for an existing file.
package sexpr
