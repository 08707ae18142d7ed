package obj

import (
	"errors"
	"fmt"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finite"
)

// optionSizes gives the most numbers that each option of a map takes, or 0 if it takes one word.
var optionSizes = map[string]int{
	"-o": 3, "-s": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1,
	"-clamp": 0, "-blendu": 0, "-blendv": 0, "-cc": 0, "-imfchan": 0, "-type": 0, "-colorspace": 0,
}

// parseMap reads a file name, which may have spaces, with options before or after it.
func parseMap(text string) (b textureMap, file string, err error) {
	b.TextureBinding = asset.Bind(0, 0)
	for text != "" {
		first, rest := word(text)
		option := strings.ToLower(first)
		switch size, known := optionSizes[option]; {
		case !known && file != "":
			return b, "", fmt.Errorf("%.40q is not an option, and follows the file name %.200q", first, file)
		case !known:
			file, text = cutFileName(text)
		case size == 0:
			if first, text = word(rest); option == "-clamp" && strings.EqualFold(first, "on") {
				b.Sampler.WrapU, b.Sampler.WrapV = asset.Clamp, asset.Clamp
			} else if option == "-imfchan" {
				b.channel = strings.ToLower(first)
			}
		default:
			var v []float32
			if v, text = cutNumbers(rest, size); len(v) == 0 {
				return b, "", fmt.Errorf("the option %s needs a number", option)
			}
			switch option {
			case "-o":
				copy(b.Offset[:], v)
			case "-s":
				copy(b.Scale[:], v)
			case "-bm":
				b.Strength = v[0]
			}
		}
	}
	if file == "" {
		return b, "", errors.New("it names no file")
	}
	b.Offset[1] = 1 - b.Scale[1] - b.Offset[1] // the same transform, for a V that runs down
	if finite.Not(b.Offset[1]) {
		return b, "", errors.New("its offset and scale are too large")
	}
	return b, file, nil
}

func cutNumbers(text string, most int) (numbers []float32, rest string) {
	for len(numbers) < most {
		first, rest := word(text)
		x, err := number(first)
		if err != nil {
			break
		}
		numbers, text = append(numbers, x), rest
	}
	return numbers, text
}

// cutFileName cuts off a quoted name, or the words up to the next option.
func cutFileName(text string) (file, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		file, rest, _ = strings.Cut(quoted, `"`)
		return file, strings.TrimSpace(rest)
	}
	for _, rest = word(text); rest != ""; {
		first, after := word(rest)
		if _, known := optionSizes[strings.ToLower(first)]; known {
			break
		}
		rest = after
	}
	return strings.TrimSpace(text[:len(text)-len(rest)]), rest
}
