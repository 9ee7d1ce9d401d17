package picture

import (
	"image"
	"image/color"
	"math"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"gonum.org/v1/plot/vg/vgimg"
)

// shades is the number of colours in a map: too many to see as steps, and few
// enough that two maps and the text fit a preview's 256.
const shades = 97

func shadesOf(palette figure.Palette) (colors [shades]color.RGBA) {
	for i := range colors {
		colors[i] = palette.At(float64(i) / (shades - 1))
	}
	return colors
}

// image has paint fill an area with dots. The image canvas would resample them a
// second time, slowly, so there paint gets the canvas's own.
func (p *pen) image(area box, paint func(*image.RGBA)) {
	if canvas, ok := p.Canvas.(*vgimg.Canvas); ok {
		dot := func(v float64) int { return int(math.Round(v * canvas.DPI() / 72)) }
		bounds := image.Rect(dot(area.left), dot(area.top), dot(area.right()), dot(area.bottom()))
		paint(canvas.Image().(*image.RGBA).SubImage(bounds).(*image.RGBA))
		return
	}
	img := image.NewRGBA(image.Rect(0, 0, int(3*area.width), int(3*area.height)))
	paint(img)
	p.DrawImage(p.rectangle(area), img)
}

func (p *pen) raster(r *figure.Raster, palette figure.Palette, area box) {
	p.image(area, func(img *image.RGBA) { shade(img, r, palette) })
}

// shade fills img with the colours of r, interpolated bilinearly.
func shade(img *image.RGBA, r *figure.Raster, palette figure.Palette) {
	colors := shadesOf(palette)
	missing, _ := figure.RGB(figure.Grey)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	locate := func(dot, dots, nodes int) (int, float32) {
		position := (float32(dot) + 0.5) / float32(dots) * float32(nodes-1)
		return int(position), position - float32(int(position))
	}
	nodes, weights := make([]int, width), make([]float32, width)
	for x := range nodes {
		nodes[x], weights[x] = locate(x, width, r.Width)
	}
	row := make([]float32, r.Width)
	for y := range height {
		j, w := locate(height-1-y, height, r.Height)
		below, above := r.Levels[j*r.Width:], r.Levels[(j+1)*r.Width:]
		for i := range row {
			row[i] = below[i] + w*(above[i]-below[i])
		}
		dots := img.Pix[y*img.Stride:]
		for x, i := range nodes {
			c := missing
			if level := row[i] + weights[x]*(row[i+1]-row[i]); level > -1 { // NaN is not
				c = colors[int(level*(shades-1)+0.5)]
			}
			*(*[4]uint8)(dots[4*x:]) = [4]uint8{c.R, c.G, c.B, 255}
		}
	}
}

func (p *pen) colorBar(q plot) {
	bar := box{q.area.right() + 12, q.area.top, 12, q.area.height}
	p.raster(&figure.Raster{Width: 2, Height: 2, Levels: []float32{0, 0, 1, 1}}, q.Palette, bar)
	for _, t := range q.Z.Ticks {
		y := bar.bottom() - bar.height*q.Z.Fraction(t.Value)
		p.line(p.muted, 1, bar.right(), y, bar.right()+3, y)
		p.text(tickText, p.muted, bar.right()+6, y, start, t.Label)
	}
	p.text(labelText.fitted(q.Z.Label, q.Margin.Right-14), p.ink, bar.left, bar.top-14, start, q.Z.Label)
}
