package picture

import (
	"image/color"
	"math"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A theme holds the colours that are not data. runtime.js has the same.
type theme struct{ paper, ink, muted, grid, warning color.RGBA }

var (
	light = theme{color.RGBA{255, 255, 255, 255}, color.RGBA{31, 35, 40, 255}, color.RGBA{89, 99, 110, 255}, color.RGBA{230, 233, 237, 255}, color.RGBA{255, 240, 209, 255}}
	dark  = theme{color.RGBA{17, 17, 17, 255}, color.RGBA{230, 233, 237, 255}, color.RGBA{163, 171, 181, 255}, color.RGBA{48, 52, 58, 255}, color.RGBA{74, 52, 12, 255}}
)

// A pen draws on a canvas in pixels from the top left corner.
type pen struct {
	vg.Canvas
	theme
	height   float64
	liveText bool      // write characters rather than their outlines
	widths   []float64 // of each piece of live text, in order
}

// A box is a rectangle in the pen's coordinates.
type box struct{ left, top, width, height float64 }

func (b box) right() float64  { return b.left + b.width }
func (b box) bottom() float64 { return b.top + b.height }

func (p *pen) at(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(p.height - y)} }

func (p *pen) rectangle(b box) vg.Rectangle {
	return vg.Rectangle{Min: p.at(b.left, b.bottom()), Max: p.at(b.right(), b.top)}
}

// color resolves the colour of a series or a shape.
func (p *pen) color(name string) color.RGBA {
	if c, ok := figure.RGB(name); ok {
		return c
	}
	return p.ink
}

func faded(c color.RGBA, opacity float64) color.Color {
	return color.NRGBA{c.R, c.G, c.B, uint8(255 * opacity)}
}

func (p *pen) fill(c color.Color, path vg.Path) {
	p.SetColor(c)
	p.Fill(path)
}

func (p *pen) stroke(c color.Color, width float64, dash figure.Dash, path vg.Path) {
	style := draw.LineStyle{Color: c, Width: vg.Length(width)}
	for _, length := range dash.Pattern() {
		style.Dashes = append(style.Dashes, vg.Length(length))
	}
	(&draw.Canvas{Canvas: p.Canvas}).SetLineStyle(style)
	p.Stroke(path)
}

// line draws a solid segment.
func (p *pen) line(c color.Color, width, x0, y0, x1, y1 float64) {
	p.stroke(c, width, figure.Solid, polyline(p.at(x0, y0), p.at(x1, y1)))
}

func polyline(points ...vg.Point) vg.Path {
	path := make(vg.Path, 0, len(points)+1)
	for i, point := range points {
		if i == 0 {
			path.Move(point)
		} else {
			path.Line(point)
		}
	}
	return path
}

func polygon(points ...vg.Point) vg.Path {
	path := polyline(points...)
	path.Close()
	return path
}

// rounded returns the outline of b with corners of the given radius.
func (p *pen) rounded(b box, radius float64) vg.Path {
	var points []vg.Point
	steps := 3 + int(radius/2)
	for quarter, corner := range [][2]float64{
		{b.right() - radius, b.bottom() - radius}, {b.left + radius, b.bottom() - radius},
		{b.left + radius, b.top + radius}, {b.right() - radius, b.top + radius},
	} {
		for i := range steps + 1 {
			sin, cos := math.Sincos((float64(quarter) + float64(i)/float64(steps)) * math.Pi / 2)
			points = append(points, p.at(corner[0]+radius*cos, corner[1]+radius*sin))
		}
	}
	return polygon(points...)
}
