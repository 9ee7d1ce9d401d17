package region

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A Corner is a point of the boundary at which two levels, or sides of the bounds, cross.
type Corner struct {
	Point
	Angle float64  // inside the region
	Arms  [2]Point // on the boundary, just to each side
}

// Corners returns those of the region. Where the levels run together for a stretch it
// finds none.
func (r *Region) Corners() (corners []Corner) {
	const (
		halvings  = 30   // leave a box far smaller than the circle round it
		mostBoxes = 64   // for one pair of levels, more than its crossings can need
		radius    = 1e-6 // of that circle, as a share of the bounds
	)
	levels, size := slices.Clone(r.levels), radius*max(r.bounds[0].Width(), r.bounds[1].Width())
	for k, b := range r.bounds {
		for _, side := range []float64{b.Lo, b.Hi} {
			levels = append(levels, &level{value: enclose(expr.Var(expr.Axis(k)).Sub(expr.Num(side)))})
		}
	}
	for i, l := range levels {
		for _, m := range levels[:i] {
			boxes := []expr.Box{r.bounds}
			for n := 0; n < 2*halvings && len(boxes) <= mostBoxes; n++ {
				var halves []expr.Box
				for _, b := range boxes {
					lower, upper := b.Halves(n % 2)
					halves = append(halves, lower, upper)
				}
				boxes = slices.DeleteFunc(halves, func(b expr.Box) bool { return excludesZero(l.value.Over(b)) || excludesZero(m.value.Over(b)) })
			}
			for n := 0; n < len(boxes) && len(boxes) <= mostBoxes; n++ {
				p := Point{boxes[n][0].Middle(), boxes[n][1].Middle()}
				if !slices.ContainsFunc(corners, func(c Corner) bool { return math.Hypot(c.Point[0]-p[0], c.Point[1]-p[1]) < size }) {
					corners = append(corners, r.cornersAt(p, size)...)
				}
			}
		}
	}
	return corners
}

// cornersAt returns one for each arc of a small circle round p that lies in the region.
func (r *Region) cornersAt(p Point, radius float64) (corners []Corner) {
	const samples, offset = 72, 0.01 // The offset keeps the samples off the axes.
	at := func(angle float64) Point { return Point{p[0] + radius*math.Cos(angle), p[1] + radius*math.Sin(angle)} }
	inside := func(angle float64) bool { return r.holds(at(angle)) }
	start := math.NaN()
	for n := range 2 * samples { // An arc may run past the first turn.
		from, to := offset+2*math.Pi*float64(n)/samples, offset+2*math.Pi*float64(n+1)/samples
		switch {
		case n < samples && !inside(from) && inside(to):
			start, _ = numeric.Bisect(to, from, inside)
		case !math.IsNaN(start) && !inside(to):
			end, _ := numeric.Bisect(from, to, inside)
			corners, start = append(corners, Corner{p, end - start, [2]Point{at(start), at(end)}}), math.NaN()
		}
	}
	return corners
}
