package picture

import (
	"image"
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
	height := max(cell.height-72, 20)
	width := max(min(cell.width-panel.Margin.Right-70, 1.45*height), 20)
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

	area := box{left, cell.top + 28, width, height}
	p.image(area, func(img *image.RGBA) {
		// Twice the dots, then averaged, give the outline smooth edges.
		fine := image.NewRGBA(image.Rect(0, 0, 2*img.Rect.Dx(), 2*img.Rect.Dy()))
		paintHeights(fine, r, panel.Palette, func(x, y, z float64) (float64, float64) {
			right, down := project(x, y, z)
			return (right - area.left) / width * float64(fine.Rect.Dx()), (down - area.top) / height * float64(fine.Rect.Dy())
		})
		halveOnto(img, fine)
	})
}

// A vertex is a node of a surface: where it falls, its height, and how lit it is.
type vertex struct{ x, y, level, light float32 }

// paintHeights draws the raster's triangles from back to front. A canvas would
// fill each in one colour, and be slow about it.
func paintHeights(img *image.RGBA, r *figure.Raster, palette figure.Palette, project func(x, y, z float64) (float64, float64)) {
	w, h := r.Width, r.Height
	level := func(i, j int) float64 { return float64(r.Levels[min(max(j, 0), h-1)*w+min(max(i, 0), w-1)]) }
	vertices := make([]vertex, w*h)
	for n := range vertices {
		i, j := n%w, n/w
		x, y := project(float64(i)/float64(w-1), float64(j)/float64(h-1), level(i, j))
		slopeX, slopeY := 0.3*float64(w)*(level(i+1, j)-level(i-1, j)), 0.3*float64(h)*(level(i, j+1)-level(i, j-1))
		facing := (0.85 + 0.1*slopeX + 0.5*slopeY) / math.Sqrt(1+slopeX*slopeX+slopeY*slopeY)
		if math.IsNaN(facing) {
			facing = 0.85
		}
		vertices[n] = vertex{float32(x), float32(y), float32(level(i, j)), float32(1 - 0.2*max(0.85-facing, 0))}
	}
	colors := shadesOf(palette)
	for j := h - 2; j >= 0; j-- {
		for n := j * w; n < (j+1)*w-1; n++ {
			a, b, c, d := vertices[n], vertices[n+1], vertices[n+w+1], vertices[n+w]
			if math.IsNaN(float64(a.level + b.level + c.level + d.level)) {
				continue
			}
			// The diagonal that climbs less runs along a front rather than across it.
			if math.Abs(float64(a.level-c.level)) > math.Abs(float64(b.level-d.level)) {
				a, b, c, d = b, c, d, a
			}
			fillTriangle(img, &colors, a, c, d)
			fillTriangle(img, &colors, a, b, c)
		}
	}
}

func (a vertex) towards(b vertex, w float32) vertex {
	return vertex{a.x + w*(b.x-a.x), a.y + w*(b.y-a.y), a.level + w*(b.level-a.level), a.light + w*(b.light-a.light)}
}

// fillTriangle colours the dots whose centres lie in a triangle, line by line.
func fillTriangle(img *image.RGBA, colors *[shades]color.RGBA, a, b, c vertex) {
	if a.y > b.y {
		a, b = b, a
	}
	if b.y > c.y {
		b, c = c, b
	}
	if a.y > b.y {
		a, b = b, a
	}
	for y := max(int(a.y+0.5), 0); y < min(int(c.y+0.5), img.Rect.Dy()); y++ {
		centre, from, to := float32(y)+0.5, a, b
		if centre > b.y {
			from, to = b, c
		}
		left, right := a.towards(c, (centre-a.y)/(c.y-a.y)), from.towards(to, (centre-from.y)/max(to.y-from.y, 1e-9))
		if left.x > right.x {
			left, right = right, left
		}
		for x := max(int(left.x+0.5), 0); x < min(int(right.x+0.5), img.Rect.Dx()); x++ {
			v := left.towards(right, (float32(x)+0.5-left.x)/(right.x-left.x))
			shade := colors[min(max(int(v.level*(shades-1)+0.5), 0), shades-1)]
			lit := func(channel uint8) uint8 { return uint8(float32(channel) * min(v.light, 1)) }
			*(*[4]uint8)(img.Pix[y*img.Stride+4*x:]) = [4]uint8{lit(shade.R), lit(shade.G), lit(shade.B), 255}
		}
	}
}

// halveOnto lays fine, at half its size, over img.
func halveOnto(img, fine *image.RGBA) {
	for y := range img.Rect.Dy() {
		out, upper, lower := img.Pix[y*img.Stride:], fine.Pix[2*y*fine.Stride:], fine.Pix[(2*y+1)*fine.Stride:]
		for x := range img.Rect.Dx() {
			sum := func(channel int) int {
				i := 8*x + channel
				return int(upper[i]) + int(upper[i+4]) + int(lower[i]) + int(lower[i+4])
			}
			for channel, cover := 0, sum(3); cover > 0 && channel < 4; channel++ {
				out[4*x+channel] = uint8((sum(channel) + int(out[4*x+channel])*(4*255-cover)/255) / 4)
			}
		}
	}
}
