package figure

import (
	"fmt"
	"image/color"
	"strconv"
)

const (
	// Ink is the colour of the text, which depends on the theme.
	Ink = "currentColor"
	// Grey suits guides in either theme.
	Grey = "#8a8f98"
)

// Cycle holds the colours of successive series. All but the last two are from
// Okabe and Ito's set for colour-blind readers; all show on white and on black.
var Cycle = []string{"#1a80c4", "#e8710a", "#009e73", "#cc79a7", "#56b4e9", "#e0b000", "#8d6bd1", "#a0785a"}

// A Palette is a colour map, as evenly spaced stops.
type Palette []string

var (
	// Viridis (van der Walt and Smith, CC0) is for magnitudes.
	Viridis = Palette{"#440154", "#482475", "#414487", "#355f8d", "#2a788e", "#21918c", "#22a884", "#44bf70", "#7ad151", "#bddf26", "#fde725"}
	// Sequence is for curves in order. Every colour has a contrast of at least 3:1
	// with both themes' backgrounds, as WCAG asks of graphics.
	Sequence = Palette{"#9a5fe0", "#3b7ddd", "#0f9aa8", "#2ea043", "#b08c00", "#e8590c"}
	// BlueRed (ColorBrewer's RdBu, by Cynthia Brewer, Apache-2.0) is for signed values.
	BlueRed = Palette{"#053061", "#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", "#b2182b", "#67001f"}
)

// At returns the colour at a fraction from 0 to 1.
func (p Palette) At(fraction float64) color.RGBA {
	position := min(max(fraction, 0), 1) * float64(len(p)-1)
	i := min(int(position), len(p)-2)
	from, _ := RGB(p[i])
	to, _ := RGB(p[i+1])
	return Mix(from, to, position-float64(i))
}

// Mix returns the colour at a fraction of the way from a to b.
func Mix(a, b color.RGBA, fraction float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + fraction*(float64(b)-float64(a)) + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// RGB parses "#rrggbb".
func RGB(hex string) (c color.RGBA, ok bool) {
	if len(hex) != 7 || hex[0] != '#' {
		return c, false
	}
	v, err := strconv.ParseUint(hex[1:], 16, 24)
	return color.RGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255}, err == nil
}

// Hex is the inverse of RGB.
func Hex(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
