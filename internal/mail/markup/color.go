package markup

import (
	"bytes"
	"slices"
	"sort"
)

// A color is reduced to its luma, from 0 for black to 255 for white, since
// text needs a difference in brightness to be read.
type color struct {
	luma  span
	alpha float32
}

var (
	anyLuma  = span{0, 255}
	anyColor = color{anyLuma, 1}
)

func rgb(r, g, b, alpha float32) color {
	return color{exactly(0.299*r + 0.587*g + 0.114*b), alpha}
}

// parseColor reads a CSS colour in lower case. It is not ok if browsers take it
// for no colour. One that cannot be worked out here is anyColor.
func parseColor(value []byte) (c color, ok bool) {
	if digits, ok := bytes.CutPrefix(value, []byte("#")); ok {
		return hexColor(digits)
	}
	if name, arguments, ok := bytes.Cut(value, []byte("(")); ok {
		return functionColor(name, arguments), true
	}
	switch string(value) {
	case "transparent":
		return color{}, true
	case "windowtext", "canvastext": // as Word writes black
		return rgb(0, 0, 0, 1), true
	case "window":
		return rgb(255, 255, 255, 1), true
	case "currentcolor", "revert", "revert-layer":
		return anyColor, true
	}
	if c, ok := namedColor(value); ok {
		return c, true
	}
	system := slices.Contains(systemColors, string(value)) || bytes.HasSuffix(value, []byte("text")) || bytes.HasPrefix(value, []byte("-"))
	return anyColor, system
}

func namedColor(name []byte) (c color, ok bool) {
	if len(name) == 0 || !isLetter(name[0]) {
		return c, false
	}
	i := sort.Search(len(namedColors), func(i int) bool { return namedColors[i].name >= string(name) })
	if i == len(namedColors) || namedColors[i].name != string(name) {
		return c, false
	}
	n := namedColors[i].rgb
	return rgb(float32(n>>16), float32(n>>8&0xff), float32(n&0xff), 1), true
}

func hexColor(digits []byte) (c color, ok bool) {
	width := 1
	switch len(digits) {
	case 3, 4:
	case 6, 8:
		width = 2
	default:
		return c, false
	}
	channels := [4]float32{3: 255}
	for i := range len(digits) / width {
		high, low := hexDigit(digits[i*width]), hexDigit(digits[i*width+width-1])
		if high < 0 || low < 0 {
			return c, false
		}
		channels[i] = float32(high<<4 | low)
	}
	return rgb(channels[0], channels[1], channels[2], channels[3]/255), true
}

func hexDigit(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case c|0x20-'a' < 6:
		return int(c|0x20-'a') + 10
	}
	return -1
}

// functionColor evaluates rgb() and hsl() in their strict forms.
func functionColor(name, arguments []byte) color {
	arguments, closed := bytes.CutSuffix(arguments, []byte(")"))
	commas := bytes.Count(arguments, []byte(","))
	numbers, percent, n := [4]float32{3: 1}, [4]bool{}, 0
	for arguments = trimSpace(arguments); len(arguments) > 0; n++ {
		number, rest, ok := cutNumber(arguments)
		if !ok || n == len(numbers) {
			return anyColor
		}
		rest, percent[n] = bytes.CutPrefix(rest, []byte("%"))
		numbers[n], rest = number, trimSpace(rest)
		separator := ""
		if commas > 0 {
			separator = ","
		} else if n == 2 {
			separator = "/"
		}
		arguments, ok = bytes.CutPrefix(rest, []byte(separator))
		if len(rest) > 0 && (!ok || len(trimSpace(arguments)) == 0) {
			return anyColor
		}
		arguments = trimSpace(arguments)
	}
	fraction := func(i int, whole float32) float32 {
		if percent[i] {
			whole = 100
		}
		return min(max(numbers[i]/whole, 0), 1)
	}
	switch name := string(bytes.TrimSuffix(name, []byte("a"))); {
	case !closed || n < 3:
	case name == "rgb" && percent[0] == percent[1] && percent[1] == percent[2]:
		return rgb(255*fraction(0, 255), 255*fraction(1, 255), 255*fraction(2, 255), fraction(3, 1))
	case name == "hsl" && !percent[0] && percent[1] && percent[2]:
		// Whatever the hue, the luma lies within this of the lightness.
		lightness := fraction(2, 100)
		reach := 0.78 * fraction(1, 100) * min(lightness, 1-lightness)
		return color{span{255 * (lightness - reach), 255 * (lightness + reach)}, fraction(3, 1)}
	}
	return anyColor
}

// attributeColor reads the lower-case value of an attribute such as bgcolor,
// where HTML makes a colour of almost anything.
func attributeColor(value []byte) (c color, ok bool) {
	if len(value) == 0 || string(value) == "transparent" {
		return c, false
	}
	if c, ok := namedColor(value); ok {
		return c, true
	}
	digits, marked := bytes.CutPrefix(value, []byte("#"))
	if c, ok := hexColor(digits); ok && (len(digits) == 6 || len(digits) == 3 && marked) {
		return c, true
	}
	if len(digits) > 6 || bytes.ContainsFunc(digits, func(r rune) bool { return r > '~' }) {
		return anyColor, true
	}
	// The digits are padded and dealt to the channels. Any other byte is a zero.
	var channels [3]float32
	width := (len(digits) + 2) / 3
	for i := range 3 * width {
		channels[i/width] *= 16
		if i < len(digits) {
			channels[i/width] += float32(max(0, hexDigit(digits[i])))
		}
	}
	return rgb(channels[0], channels[1], channels[2], 1), true
}
