package picture

import (
	"math"
	"strings"

	"github.com/rdlab-go/rdlab/chart/internal/figure"
	"gonum.org/v1/plot/vg"
)

// LineHeight is the distance between lines of text in a diagram.
const LineHeight = 17

func (p *pen) drawing(d *figure.Drawing, top float64) {
	for _, link := range d.Links {
		points := make([]vg.Point, len(link.X))
		for i := range points {
			points[i] = p.at(link.X[i], top+link.Y[i])
		}
		if !link.Arrow {
			p.stroke(figure.Mix(p.paper, p.muted, 0.4), 0.8, figure.Solid, polyline(points...))
			continue
		}
		last := len(points) - 1
		tip, along := points[last], points[last].Sub(points[last-1])
		along = along.Scale(vg.Length(1 / max(math.Hypot(float64(along.X), float64(along.Y)), 1e-9)))
		base, wing := tip.Sub(along.Scale(9)), vg.Point{X: -along.Y, Y: along.X}.Scale(4)
		points[last] = base
		p.stroke(p.muted, 1.4, figure.Solid, polyline(points...))
		p.fill(p.muted, polygon(tip, base.Add(wing), base.Sub(wing)))
	}
	for _, s := range d.Shapes {
		if s.Color != "" {
			radius := 6.0
			if s.Round {
				radius = s.Height / 2
			}
			outline := p.rounded(box{s.X - s.Width/2, top + s.Y - s.Height/2, s.Width, s.Height}, radius)
			p.fill(figure.Mix(p.paper, p.color(s.Color), 0.16), outline)
			p.stroke(p.color(s.Color), 1.4, figure.Solid, outline)
		}
		lines := strings.Split(s.Text, "\n")
		for i, line := range lines {
			p.text(labelText, p.ink, s.X, top+s.Y+LineHeight*(float64(i)-float64(len(lines)-1)/2), middle, line)
		}
	}
}
