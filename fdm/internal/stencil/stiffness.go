package stencil

import (
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A spectrum is what the coefficients at one state say of the eigenvalues of the Jacobian.
type spectrum struct {
	radius grid.Extremes // bounds their magnitude, in the manner of Gershgorin
	// drift is speed² / diffusivity, which limits the fixed step of a central scheme.
	drift               grid.Extremes
	leastDiffusivity    grid.Extremes
	greatestDiffusivity float64
	radicands           []grid.Extremes
}

// A spectrumObserver measures a spectrum.
type spectrumObserver struct {
	*observer
	nonlocal *powerIteration // or nil
}

// The formulas of a spectrumObserver. The radicands follow.
const (
	radiusFormula = iota
	driftFormula
	leastFormula
	greatestFormula
	radicandFormulas
)

func newSpectrumObserver(s *system, fixedSteps bool) spectrumObserver {
	q := s.equations
	l := q.laws
	var formulas [radicandFormulas]expr.Expr
	raise := func(i int, e expr.Expr) {
		if formulas[i].Given() {
			e = formulas[i].Max(e)
		}
		formulas[i] = e
	}
	for i := range l.Species {
		radius := q.strength(i, i)
		for j := range l.Species {
			if j != i { // In a product the units of the species cancel.
				radius = radius.Add(q.strength(i, j).Mul(q.strength(j, i)).Sqrt())
			}
		}
		raise(radiusFormula, radius)
		for k := range s.grid.Axes {
			d, speed := l.Coupling[i][i].Diffusion(k).Abs(), l.Speed(i, k)
			raise(greatestFormula, d)
			if fixedSteps {
				raise(driftFormula, speed.Mul(speed).Div(d.Add(expr.Num(noDiffusion))))
			}
		}
		for _, d := range l.Diffusivities(i, len(s.grid.Axes)) {
			raise(leastFormula, d.Neg())
		}
	}
	for i, e := range formulas {
		if !e.Given() {
			formulas[i] = expr.Num(0)
		}
	}
	formulas[leastFormula] = formulas[leastFormula].Neg()
	return spectrumObserver{s.newObserver(append(formulas[:], l.Radicands...)...), newPowerIteration(s)}
}

// noDiffusion stands for a diffusivity of zero in a denominator.
const noDiffusion = 1e-200

func (o spectrumObserver) measure(t float64, u []float64) spectrum {
	o.update(t, u)
	s := spectrum{o.extremes(radiusFormula), o.extremes(driftFormula), o.extremes(leastFormula), o.extremes(greatestFormula).Hi, nil}
	for i := radicandFormulas; i < len(o.fields); i++ {
		s.radicands = append(s.radicands, o.extremes(i))
	}
	if o.nonlocal != nil {
		s.radius.Hi = o.nonlocal.bound(t, u, s.radius.Hi)
	}
	return s
}

// advectionBound times speed/h bounds the eigenvalues of advection, with room
// for the steppers' smaller stability region along the imaginary axis.
const advectionBound = 3

// strength bounds the effect of species j on species i at any wavelength. A
// species' own growth does not count, as it needs accuracy and not stability.
func (q *equations) strength(i, j int) expr.Expr {
	c := &q.laws.Coupling[i][j]
	sum := c.Reaction.Abs()
	if i == j {
		sum = model.PositivePart(c.Reaction.Neg())
	}
	perCell := func(k int) expr.Expr { return q.grid.Axes[k].Metric().Div(expr.Num(q.grid.Axes[k].H)) }
	for k := range q.grid.Axes {
		sum = sum.Add(c.Diffusion(k).Abs().Mul(q.stiffness(j, k))).Add(c.Advection[k].Abs().Mul(perCell(k).Mul(expr.Num(advectionBound))))
		for l, mixed := range c.Second[k][:k] {
			sum = sum.Add(mixed.Abs().Mul(perCell(k).Mul(perCell(l))))
		}
	}
	return sum
}

// stiffness returns the largest magnitude of the eigenvalues of the second
// derivative of species j along axis k, with those of its sides.
func (q *equations) stiffness(j, k int) expr.Expr {
	a, s, constants := &q.grid.Axes[k], q.laws.Species[j], constantsOfOrder[q.order]
	bound := symbol(a, central(a, q.order, 2), 2, math.Pi)
	if q.laws.HasFlux[k] {
		bound = math.Pow(symbol(a, staggered(a, q.order, 1, 0), 1, math.Pi), 2)
	}
	biot, slopeMode := expr.Num(0), 1.0 // The Biot number is that of one cell.
	for side, c := range s.Boundary[k] {
		if c.Kind == pde.Slope {
			biot = biot.Max(c.Value.Diff(s.Symbol()).Abs().Mul(expr.Num(a.Width(q.sideOf(k, side)) * constants.robinMode)))
			slopeMode = constants.slopeMode
		}
	}
	modes := expr.Num(2*slopeMode - 1).Add(expr.Num(1).Add(biot.Mul(biot)).Sqrt())
	return a.Metric().Mul(a.Metric()).Mul(expr.Num(bound / 2)).Mul(modes)
}
