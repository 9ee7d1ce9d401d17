package pinnlib

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Corner is a line x = At (y = At, for Axis 1) where the initial state jumps
// or has a kink, within itself or against a boundary condition. The solution is
// singular there at the start, in a way that smooth units fit very slowly. So
// the network gets the heat equation's answer to that jump or kink as an input.
type Corner struct {
	Axis        int
	At          float64
	Diffusivity float64
	Jump        bool
}

// input returns erf(η) for a jump, where η = d/√(4Dt) and d is the distance
// from the line. For a kink it returns the integral of that, a smoothed |d|.
func (c Corner) input(p *pde.Problem) expr.Expr {
	a := p.Space[c.Axis]
	d, seam := expr.Var(a.Symbol()).Sub(num(c.At)), one
	if a.Periodic { // both factors change sign over a period
		angle := d.Mul(num(math.Pi / a.Length()))
		d, seam = expr.Apply(expr.Sin, angle).Mul(num(a.Length()/math.Pi)), expr.Apply(expr.Cos, angle)
	}
	age := fraction(p.Time).Add(num(1e-30))
	width := expr.Apply(expr.Sqrt, age.Mul(num(4*c.Diffusivity*p.Time.Length())))
	eta := d.Div(width)
	step := expr.Apply(expr.Erf, eta)
	if c.Jump {
		return step.Mul(seam)
	}
	bump := expr.Apply(expr.Exp, eta.Mul(eta).Neg()).Mul(width).Mul(num(1 / math.SqrtPi))
	return d.Mul(step).Add(bump).Mul(num(2 / a.Length()))
}

// findCorners looks along each axis, through the middle of the others.
func findCorners(p *pde.Problem, ranges []Range) []Corner {
	const most = 8 // more than this is rough data, which a few inputs would not help
	var corners []Corner
	for s, species := range p.Species {
		for axis := range p.Space {
			diffusivity := largestCoefficient(p, ranges, species.Rate, secondDerivative(p, s, axis))
			for _, c := range breaks(p, s, axis, ranges[s].Max-ranges[s].Min) {
				if c.Diffusivity = diffusivity; diffusivity > 0 && !slices.Contains(corners, c) {
					corners = append(corners, c)
				}
			}
		}
	}
	if len(corners) > most {
		return nil
	}
	return corners
}

// breaks finds the jumps and kinks of one species along one axis.
func breaks(p *pde.Problem, s, axis int, size float64) (found []Corner) {
	a, species := p.Space[axis], p.Species[s]
	at := map[expr.Symbol]expr.Expr{}
	for _, other := range p.Species {
		at[other.Symbol()] = other.Initial
	}
	along := func(e expr.Expr, xs ...float64) []float64 {
		return e.Substitute(at).Eval(len(xs), func(symbol expr.Symbol) []float64 {
			if symbol == a.Symbol() {
				return xs
			}
			if symbol == expr.T {
				return []float64{p.Time.Min}
			}
			other := p.Axes()[slices.IndexFunc(p.Axes(), func(b pde.Axis) bool { return b.Symbol() == symbol })]
			return []float64{(other.Min + other.Max) / 2}
		})
	}
	value, slope := species.Initial, species.Initial.Diff(a.Symbol())
	note := func(x, valueGap, slopeGap float64) {
		const visible = 1e-6
		if jump := math.Abs(valueGap) > visible*size; jump {
			// Reaction and advection acting on a jump make a kink as well.
			found = append(found, Corner{Axis: axis, At: x, Jump: true}, Corner{Axis: axis, At: x})
		} else if math.Abs(slopeGap)*a.Length() > 1e3*visible*size {
			found = append(found, Corner{Axis: axis, At: x})
		}
	}
	across := func(x, left, right float64) {
		values, slopes := along(value, left, right), along(slope, left, right)
		note(x, values[1]-values[0], slopes[1]-slopes[0])
	}

	if a.Periodic {
		across(a.Min, a.Max, a.Min)
	}
	for side, x := range []float64{a.Min, a.Max} {
		switch c := species.Boundary[axis][side]; c.Kind {
		case pde.Dirichlet:
			note(x, along(value.Sub(c.Value), x)[0], 0)
		case pde.Slope:
			note(x, 0, along(slope.Sub(c.Value), x)[0])
		}
	}
	// Inside, a formula can break only where one of its switches changes.
	margin := 1e-9 * a.Length()
	xs := pde.Linspace(a.Min+margin, a.Max-margin, 2000)
	for _, branch := range switches(value) {
		states := along(branch, xs...)
		for i := 1; i < len(xs) && len(found) < 100; i++ {
			if states[i] == states[i-1] {
				continue
			}
			left, right := xs[i-1], xs[i]
			for range 50 {
				if middle := (left + right) / 2; along(branch, middle)[0] == states[i-1] {
					left = middle
				} else {
					right = middle
				}
			}
			across(right, left-margin/1e3, right+margin/1e3)
		}
	}
	return found
}

// switches returns formulas that are constant wherever e is smooth.
func switches(e expr.Expr) (found []expr.Expr) {
	expr.Fold(func(e expr.Expr, _ []struct{}) struct{} {
		switch e.Op() {
		case expr.Less, expr.LessEqual, expr.Floor:
			found = append(found, e)
		case expr.Abs, expr.Sign:
			found = append(found, expr.Apply(expr.Less, e.Args()[0], num(0)))
		case expr.Min, expr.Max:
			found = append(found, expr.Apply(expr.Less, e.Args()...))
		}
		return struct{}{}
	}, e)
	return found
}
