package fdm

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A model is what is known of a problem before any grid is chosen.
type model struct {
	*pde.Problem
	known   dependences
	phases  []*phase
	laws    []*laws               // of the phases, with few repeats
	surveys map[expr.Expr]*survey // of the data that vary in space
}

// A phase is a stretch of time in which the equations do not jump.
type phase struct {
	from, to float64
	marks    []float64 // times between the swings of the data, which steps must not skip
	*laws
}

// laws are the equations of a phase, with their linearisation.
type laws struct {
	species []pde.Species
	// coupling[i][j] says how the rate of species i depends on species j.
	coupling [][]coupling
	// bases are the formulas that are raised to fractional powers. Rounding may
	// take them just below zero, where the rates treat them as zero.
	bases []expr.Expr
	// fluxAxes says along which axes some rate has the derivative of a flux.
	fluxAxes [2]bool
	adaptive bool // the steps are
	swept    bool // advection dominates diffusion
}

// A coupling holds the partial derivatives of a rate with respect to u, its
// first and second derivatives along each axis, and u_xy.
type coupling struct {
	reaction, mixed      expr.Expr
	advection, diffusion [2]expr.Expr
}

// newModel splits time into phases, unless the steps are fixed and take the
// equations as they find them.
func newModel(p *pde.Problem, fixedSteps bool) (*model, error) {
	m := &model{Problem: p, known: dependences{}, surveys: map[expr.Expr]*survey{}}
	var steps []expr.Expr
	visit(func(e expr.Expr) bool {
		if isStep(e.Op()) && m.known.only(e, onTime) && !fixedSteps {
			steps = append(steps, e)
		}
		return true
	}, formulas(p.Species)...)
	times, err := switchTimes(steps, p.Time)
	if err != nil {
		return nil, err
	}
	times = slices.Concat([]float64{p.Time.Min}, times, []float64{p.Time.Max})
	for i := range times[1:] {
		ph := &phase{from: times[i], to: times[i+1]}
		species := m.freeze(steps, ph.from+(ph.to-ph.from)/math.Phi)
		for _, earlier := range m.phases[max(0, i-4):] {
			if slices.Equal(earlier.species, species.species) {
				ph.laws = earlier.laws
			}
		}
		if ph.laws == nil {
			ph.laws, species.adaptive = species, !fixedSteps
			ph.linearise(len(p.Space))
			m.laws = append(m.laws, species)
		}
		m.phases = append(m.phases, ph)
	}
	return m, nil
}

// formulas returns the rates and the boundary values.
func formulas(species []pde.Species) (exprs []expr.Expr) {
	for _, s := range species {
		exprs = append(exprs, s.Rate, s.Boundary[0][0].Value, s.Boundary[0][1].Value, s.Boundary[1][0].Value, s.Boundary[1][1].Value)
	}
	return slices.DeleteFunc(exprs, func(e expr.Expr) bool { return !e.Given() })
}

// freeze returns the equations with the steps fixed at their values at time t.
func (m *model) freeze(steps []expr.Expr, t float64) *laws {
	l := &laws{species: slices.Clone(m.Species)}
	rewrite := rewriter(func(e expr.Expr, rewrite func(expr.Expr) expr.Expr) expr.Expr {
		if slices.Contains(steps, e) {
			return pin(e, expr.T, t)
		}
		if op, args := e.Op(), e.Args(); (op == expr.Sqrt || op == expr.Pow && isFraction(args[1])) && m.known.of(args[0])&onState != 0 {
			base := rewrite(args[0])
			l.bases, args[0] = append(l.bases, base.Expand()), positivePart(base)
			power, _ := args[len(args)-1].Number()
			if op == expr.Sqrt {
				power = 0.5
			}
			if _, size := m.initially(base.Expand()); power > 0 && power < 1 && size > 0 {
				// A root has infinite slope at zero; it is straightened within rounding of it.
				return args[0].Div(args[0].Add(expr.Num(1e-14 * size)).Pow(expr.Num(1 - power)))
			}
			return expr.Apply(op, args...)
		}
		return expr.Expr{}
	})
	for i := range l.species {
		s := &l.species[i]
		s.Rate = rewrite(s.Rate)
		for k := range s.Boundary {
			for side := range s.Boundary[k] {
				s.Boundary[k][side].Value = rewrite(s.Boundary[k][side].Value)
			}
		}
	}
	return l
}

func isFraction(e expr.Expr) bool {
	v, constant := e.Number()
	return constant && v != math.Floor(v)
}

func (l *laws) linearise(dimensions int) {
	visit(func(e expr.Expr) bool {
		if e.Op() == expr.Derivative {
			l.fluxAxes[e.Symbol().Axis()] = true
		}
		return true
	}, formulas(l.species)...)
	l.coupling = make([][]coupling, len(l.species))
	for i, s := range l.species {
		rate := s.Rate.Expand()
		held := speciesIn(rate)
		by := func(v expr.Symbol) expr.Expr {
			if !slices.Contains(held, v) {
				return expr.Num(0)
			}
			return rate.Diff(v)
		}
		for _, other := range l.species {
			c := coupling{reaction: by(other.Symbol()), mixed: by(other.Symbol().Along(expr.X).Along(expr.Y))}
			for k := range dimensions {
				c.advection[k], c.diffusion[k] = by(derivative(other.Name, k, 1)), by(derivative(other.Name, k, 2))
			}
			l.coupling[i] = append(l.coupling[i], c)
		}
	}
}

// diffuses reports whether species i has a second derivative of its own along axis k.
func (l *laws) diffuses(i, k int) bool { return !l.coupling[i][i].diffusion[k].Is(0) }

// speed returns how fast waves carry species i along axis k.
func (l *laws) speed(i, k int) expr.Expr {
	speed := abs(l.coupling[i][i].advection[k])
	for j := range l.species {
		if j != i {
			speed = speed.Add(sqrt(abs(l.coupling[i][j].advection[k].Mul(l.coupling[j][i].advection[k]))))
		}
	}
	return speed
}

// upwinded reports whether species i is carried along axis k with no diffusion
// to damp its shortest waves, or too little.
func (l *laws) upwinded(i, k int) bool { return (l.swept || !l.diffuses(i, k)) && !l.speed(i, k).Is(0) }

// any reports whether a property holds for some phase, species and axis.
func (m *model) any(holds func(l *laws, i, k int) bool) bool {
	for _, l := range m.laws {
		for i := range m.Species {
			for k := range m.Space {
				if holds(l, i, k) {
					return true
				}
			}
		}
	}
	return false
}

func (m *model) newGrid(cells [2]int, order int) *grid {
	ghost := order / 2
	if m.any((*laws).upwinded) {
		ghost++
	}
	return newGrid(m.Space, cells, order, ghost)
}
