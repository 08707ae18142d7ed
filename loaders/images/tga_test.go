package images

import "testing"

func tgaFile(kind byte, width, height uint16, depth, descriptor byte, rest string) []byte {
	return pack("\x00\x00", kind, [9]byte{}, width, height, depth, descriptor, rest)
}

func withAlphaKind(file []byte, kind byte) []byte {
	return pack(file, uint16(495), [492]byte{}, kind, len(file), 0, "TRUEVISION-XFILE.\x00")
}

func TestTGA(t *testing.T) {
	const corners = "\x00\x00\xff" + "\x00\xff\x00" + "\xff\x00\x00" + "\xff\xff\xff"
	offsetMap := patched(tgaFile(tgaIndexed, 2, 1, 16, 0, "ID\x00\x7c\x1f\x00\x01\x01\x00\x01"), 0, "\x02\x01\x01\x00\x01\x02\x00\x0f")
	pixelCases{
		"bottom left":           {tgaFile(tgaColour, 2, 2, 24, 0, corners), blue + white + red + green},
		"bottom right":          {tgaFile(tgaColour, 2, 2, 24, tgaRightToLeft, corners), white + blue + green + red},
		"top right":             {tgaFile(tgaColour, 2, 2, 24, tgaRightToLeft|tgaTopDown, corners), green + red + white + blue},
		"run across rows":       {tgaFile(tgaGrey|tgaRuns, 2, 2, 8, tgaTopDown, "\x82\xff\x85\x00"), white + white + white + black},
		"grey with alpha":       {tgaFile(tgaGrey, 1, 1, 16, 8, "ga"), "ggga"},
		"map with an offset":    {offsetMap, blue + red},
		"spare bit":             {tgaFile(tgaColour, 2, 1, 16, 0, "\x00\xfc\x00\x7c"), red + red},
		"alpha bit":             {tgaFile(tgaColour, 2, 1, 16, 1, "\x00\xfc\x00\x7c"), red + "\xff\x00\x00\x00"},
		"alpha bit never set":   {tgaFile(tgaColour, 1, 1, 16, 1, "\x00\x7c"), red},
		"spare byte":            {tgaFile(tgaColour, 1, 1, 32, 0, "bgr\x00"), "rgb\xff"},
		"undeclared alpha":      {tgaFile(tgaColour, 1, 1, 32, 0, "bgra"), "rgba"},
		"wholly transparent":    {tgaFile(tgaColour, 1, 1, 32, 8, "bgr\x00"), "rgb\x00"},
		"alpha said to be none": {withAlphaKind(tgaFile(tgaColour, 1, 1, 32, 8, "bgr\x00"), 0), "rgb\xff"},
		"premultiplied":         {withAlphaKind(tgaFile(tgaColour, 1, 1, 32, 8, "\x00\x11\x33\x33"), 4), "\xff\x55\x00\x33"},
	}.run(t)
	refused(t, patched(offsetMap, 24, "\xff\x00"), "", "pixel 0 has colour 255, and the map holds 2 from 256 on")
	refused(t, tgaFile(tgaColour, 1, 1, 12, 0, "ab"), "a.tga", "cannot have 12-bit pixels")
	refused(t, tgaFile(tgaColour|tgaRuns, 9999, 9999, 24, 0, "\xffabc"), "", "offset 22: the file is cut short")
}
