package picture

import (
	"image/color"
	"math"
	"testing"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
)

func TestAPreviewIsCloseToTheFullColourPicture(t *testing.T) {
	x := (&figure.Axis{Min: -1, Max: 1}).Spread(50)
	field := &figure.Field{X: x, Y: x}
	for n := range len(x) * len(x) {
		field.Values = append(field.Values, math.Sin(3*x[n%len(x)]+x[n/len(x)]))
	}
	frames := []figure.Frame{{Field: field, Series: []figure.Series{{Name: "a", X: x, Y: x}}}}
	f, err := figure.Figure{Title: "Two maps", Panels: []figure.Panel{
		{Palette: figure.Viridis, Frames: frames}, {Palette: figure.BlueRed, Frames: frames},
	}}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	full := paint(f, 1.5)
	small, changed := quantize(full), 0
	for n, index := range small.Pix {
		c := small.Palette[index].(color.RGBA)
		_, distance := nearest([][4]uint8{{c.R, c.G, c.B}}, [4]uint8(full.Pix[4*n:]))
		if distance > 32*32 {
			t.Fatalf("dot %d went from %v to %v", n, full.Pix[4*n:4*n+3], c)
		} else if distance > 8*8 {
			changed++
		}
	}
	if len(small.Palette) > 256 || changed > len(small.Pix)/50 {
		t.Errorf("%d colours, and %d of %d dots changed visibly", len(small.Palette), changed, len(small.Pix))
	}
}
