package font

import (
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// The "name" table is a list of records, and the strings that they point into:
//
//	version:2 records:2 stringsAt:2 (platform:2 encoding:2 language:2 id:2 length:2 offset:2)...
const (
	namesHeaderSize = 6
	nameRecordSize  = 12
)

// The IDs of names. The typographic ones are there if a family has more than the four classic styles.
const (
	familyName            = 1
	styleName             = 2
	typographicFamilyName = 16
	typographicStyleName  = 17
)

// findName returns a name from the table, in English if it can, or "".
func findName(table []byte, id uint16) string {
	if len(table) < namesHeaderSize {
		return ""
	}
	size := int(be.Uint16(table[2:])) * nameRecordSize
	if size > len(table)-namesHeaderSize {
		return ""
	}
	var best []byte
	var bestCharset encoding.Encoding
	for record := range slices.Chunk(table[namesHeaderSize:][:size], nameRecordSize) {
		charset, english := nameCharset(record)
		length, at := int(be.Uint16(record[8:])), int(be.Uint16(table[4:]))+int(be.Uint16(record[10:]))
		if be.Uint16(record[6:]) != id || charset == nil || length == 0 || at+length > len(table) {
			continue
		}
		if best == nil || english {
			best, bestCharset = table[at:][:length], charset
		}
		if english {
			break
		}
	}
	if best == nil {
		return ""
	}
	text, _ := bestCharset.NewDecoder().Bytes(best) // it replaces what is not valid
	return string(text)
}

var utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

// nameCharset returns the encoding of a record's string, or nil if it is one of the old national ones.
func nameCharset(record []byte) (charset encoding.Encoding, english bool) {
	const (
		unicodePlatform, macintosh, windows = 0, 1, 3
		macRoman, macEnglish                = 0, 0
		symbols, basicPlane, allPlanes      = 0, 1, 10
		usEnglish                           = 0x409
	)
	switch platform, code, language := be.Uint16(record), be.Uint16(record[2:]), be.Uint16(record[4:]); {
	case platform == unicodePlatform:
		return utf16, false
	case platform == macintosh && code == macRoman:
		return charmap.Macintosh, language == macEnglish
	case platform == windows && (code == symbols || code == basicPlane || code == allPlanes):
		return utf16, language == usEnglish
	}
	return nil, false
}
