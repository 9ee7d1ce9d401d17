package picture

import (
	"image/color"
	"math"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"gonum.org/v1/plot/vg"
)

// surface draws a raster as heights, in a parallel projection seen from beyond
// the corner where x is largest and y is smallest.
func (p *pen) surface(panel *figure.Panel, r *figure.Raster, cell box) {
	p.text(panelText.fitted(panel.Title, cell.width), p.ink, cell.left+cell.width/2, cell.top+13, middle, panel.Title)
	// The screen steps of the three unit axes, as fractions of the room.
	const xRight, xDown, yRight, yUp, zUp = 0.6, 0.17, 0.4, 0.27, 0.56
	height := cell.height - 72
	width := min(cell.width-panel.Margin.Right-70, 1.45*height)
	left, floor := cell.left+(cell.width-width)/2+8, cell.top+28+(yUp+zUp)*height
	project := func(x, y, z float64) (float64, float64) {
		return left + width*(xRight*x+yRight*y), floor + height*(xDown*x-yUp*y-zUp*z)
	}
	at := func(x, y, z float64) vg.Point { return p.at(project(x, y, z)) }
	rule := func(c color.Color, points ...vg.Point) { p.stroke(c, 1, figure.Solid, polyline(points...)) }

	for _, t := range panel.X.Ticks {
		f := panel.X.Fraction(t.Value)
		rule(p.grid, at(f, 0, 0), at(f, 1, 0), at(f, 1, 1))
		x, y := project(f, 0, 0)
		p.text(tickText, p.muted, x-6, y+13, middle, t.Label)
	}
	for _, t := range panel.Y.Ticks {
		f := panel.Y.Fraction(t.Value)
		rule(p.grid, at(1, f, 0), at(0, f, 0), at(0, f, 1))
		x, y := project(1, f, 0)
		p.text(tickText, p.muted, x+8, y+7, start, t.Label)
	}
	for _, t := range panel.Z.Ticks {
		f := panel.Z.Fraction(t.Value)
		rule(p.grid, at(0, 0, f), at(0, 1, f), at(1, 1, f))
		x, y := project(0, 0, f)
		p.text(tickText, p.muted, x-8, y-2, end, t.Label)
	}
	rule(p.muted, at(0, 0, 1), at(0, 0, 0), at(1, 0, 0), at(1, 1, 0))
	x, y := project(0.5, 0, 0)
	p.text(labelText, p.ink, x-16, y+34, middle, panel.X.Label)
	x, y = project(1, 0.5, 0)
	p.text(labelText, p.ink, x+36, y+32, start, panel.Y.Label)
	x, y = project(0, 0, 1)
	p.text(labelText, p.ink, x-4, y-20, end, panel.Z.Label)

	// Facets are painted from back to front. Each overlaps its
	// neighbours, which hides the seams that smoothing would leave.
	dx, dy := 1/float64(r.Width-1), 1/float64(r.Height-1)
	level := func(i, j int) float64 { return min(max(float64(r.Levels[j*r.Width+i]), 0), 1) }
	node := func(i, j int) vg.Point { return at(float64(i)*dx, float64(j)*dy, level(i, j)) }
	for j := r.Height - 2; j >= 0; j-- {
		for i := range r.Width - 1 {
			a, b, c, d := level(i, j), level(i+1, j), level(i+1, j+1), level(i, j+1)
			if math.IsNaN(a + b + c + d) {
				continue
			}
			slopeX, slopeY := 0.3*(b+c-a-d)/dx, 0.3*(c+d-a-b)/dy
			lit := (0.8 - 0.3*slopeX + 0.52*slopeY) / math.Sqrt(1+slopeX*slopeX+slopeY*slopeY)
			shade := figure.Mix(panel.Palette.At((a+b+c+d)/4), color.RGBA{A: 255}, 0.25*min(max(0.8-lit, 0), 1))
			p.fill(shade, polygon(widened(node(i, j), node(i+1, j), node(i+1, j+1), node(i, j+1))...))
		}
	}
}

// widened moves the corners of a facet outwards by half a pixel along both its sides.
func widened(corners ...vg.Point) []vg.Point {
	out := make([]vg.Point, len(corners))
	for i, corner := range corners {
		out[i] = corner
		for _, step := range []int{1, len(corners) - 1} {
			side := corner.Sub(corners[(i+step)%len(corners)])
			if length := math.Hypot(float64(side.X), float64(side.Y)); length > 0 {
				out[i] = out[i].Add(side.Scale(vg.Length(0.5 / length)))
			}
		}
	}
	return out
}
