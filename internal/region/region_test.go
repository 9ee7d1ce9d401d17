package region

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rdlab-go/rdlab/internal/expr"
)

var x, y = expr.Var(expr.X), expr.Var(expr.Y)

func less(a expr.Expr, b float64) expr.Expr { return expr.Apply(expr.Less, a, expr.Num(b)) }

func disc(centre, radius float64) expr.Expr {
	dx := x.Sub(expr.Num(centre))
	return less(dx.Mul(dx).Add(y.Mul(y)), radius*radius)
}

// lens is the area that two unit discs share, with centres 1 apart.
var lens = 2*math.Pi/3 - math.Sqrt(3)/2

var shapes = []struct {
	name            string
	condition       expr.Expr
	area, perimeter float64
	reentrant       int
}{
	{"disc", disc(0, 1), math.Pi, 2 * math.Pi, 0},
	{"annulus", disc(0, 1).Mul(expr.Num(1).Sub(disc(0.1, 0.02))), math.Pi * (1 - 0.0004), 2 * math.Pi * 1.02, 0},
	{"union", disc(-0.25, 0.5).Max(disc(0.25, 0.5)), (2*math.Pi - lens) / 4, 4 * math.Pi / 3, 2},
	{"diamond", less(x.Abs().Add(y.Abs()), 1), 2, 4 * math.Sqrt2, 0},
	{"square", less(x.Abs().Max(y.Abs()), 0.5), 1, 4, 0},
	{"L", less(x.Abs(), 1).Mul(less(y.Abs(), 1)).Mul(less(x, 0).Max(less(y, 0))), 3, 8, 1},
}

// TestRulesMeasureShapes checks the area, the perimeter and the divergence theorem, with
// the shapes tangent to the bounds or on the lines of the grid, and then cut at random.
func TestRulesMeasureShapes(t *testing.T) {
	const cells = 10
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range shapes {
		for _, margin := range []float64{0, 1e-13, 1e-7, 0.3, 0.3, 0.3} {
			side := func() expr.Interval { return expr.Between(-1-margin*random.Float64(), 1+margin*random.Float64()) }
			bounds := expr.Box{side(), side()}
			r := New(s.condition, bounds, [2]bool{})
			q := r.Quadrature(6)
			var area, perimeter, outflow float64
			for n := range cells * cells {
				var cell expr.Box
				for k, i := range []int{n % cells, n / cells} {
					at := func(i int) float64 { return bounds[k].Hi - bounds[k].Width()*float64(cells-i)/cells }
					cell = append(cell, expr.Between(max(at(i), bounds[k].Lo), at(i+1)))
				}
				rule := q.Rule(cell)
				for _, l := range rule.Lines {
					for _, w := range l.Weights {
						area += w
					}
				}
				for _, e := range rule.Boundary {
					perimeter, outflow = perimeter+e.Weight, outflow+e.Weight*(e.Point[0]*e.Normal[0]+e.Point[1]*e.Normal[1])/2
				}
			}
			if !(math.Abs(area-s.area) < 1e-9 && math.Abs(perimeter-s.perimeter) < 2e-6 && math.Abs(outflow-s.area) < 2e-6) {
				t.Errorf("%s in %v: the area errs by %.2g, the perimeter by %.2g, the outflow by %.2g", s.name, bounds, area-s.area, perimeter-s.perimeter, outflow-s.area)
			}
			reentrant := 0
			for _, c := range r.Corners() {
				if c.Angle > 1.01*math.Pi {
					reentrant++
				}
			}
			if reentrant != s.reentrant {
				t.Errorf("%s in %v has %d re-entrant corners, want %d", s.name, bounds, reentrant, s.reentrant)
			}
		}
	}
}
