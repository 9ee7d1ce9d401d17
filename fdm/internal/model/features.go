package model

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/pde"
)

// The effort of a survey, in operations. A train of pulses needs a mark for each
// pulse, so a formula in time alone gets more.
const (
	SurveyEffort = 1 << 17
	timeEffort   = 1 << 21
)

// variables returns the coordinates, with time last.
func (m *Model) variables() []expr.Symbol { return append(m.probe.Coordinates(), expr.T) }

// domain returns the box of the variables between two times.
func (m *Model) domain(from, to float64) (b expr.Box) {
	for _, a := range m.Problem.Space {
		b = append(b, expr.Between(a.Min, a.Max))
	}
	return append(b, expr.Between(from, to))
}

// boundaryValues returns the substitution of the Dirichlet values of a side for their species.
func (m *Model) boundaryValues(k, side int) map[expr.Symbol]expr.Expr {
	with := map[expr.Symbol]expr.Expr{}
	for _, s := range m.Problem.Species {
		if c := s.Boundary[k][side]; c.Kind == pde.Dirichlet {
			with[s.Symbol()] = c.Value
		}
	}
	return with
}

// Survey looks for narrow features in the data, in space and in time. Two runs that
// both miss a spike, or both step over a pulse, would agree.
func (m *Model) Survey() {
	for n, ph := range m.Phases {
		exprs := append(Formulas(ph.Laws.Stated), m.observed()...)
		if m.Problem.Shaped() {
			exprs = m.branches(exprs...)
		}
		for i := 0; n == 0 && i < len(m.Problem.Species); i++ {
			exprs = append(exprs, m.Problem.Species[i].Initial)
		}
		for _, e := range m.givenParts(exprs...) {
			if !m.known.Any(e, expr.OnTime) && m.surveys[e] != nil {
				continue
			}
			effort := timeEffort
			if m.known.Any(e, expr.OnSpace) {
				effort = SurveyEffort
			}
			s := expr.Enclose(m.Bind(e), m.variables()...).Survey(m.domain(ph.From, ph.To), effort)
			ph.Marks = append(ph.Marks, s.Cuts[len(m.Problem.Space)]...)
			if earlier := m.surveys[e]; earlier != nil {
				earlier.Merge(s)
			} else if m.known.Any(e, expr.OnSpace) {
				m.surveys[e] = s
			}
		}
		slices.Sort(ph.Marks)
		ph.Marks = slices.Compact(ph.Marks)
	}
}

// branches returns the formulas, with each outermost choice by place taken apart. The
// conditions of a shape are such choices, between curves that no survey can resolve.
func (m *Model) branches(exprs ...expr.Expr) (parts []expr.Expr) {
	for _, e := range exprs {
		if e.Op() == expr.If && m.known.Only(e.Args()[0], expr.OnSpace) {
			parts = append(parts, m.branches(e.Args()[1:]...)...)
		} else {
			parts = append(parts, e)
		}
	}
	return parts
}

// givenParts returns the parts of exprs that are worth a survey: each largest
// subexpression in the coordinates alone, and its first few terms and factors,
// since a small spike hides in the range of a large background.
func (m *Model) givenParts(exprs ...expr.Expr) (parts []expr.Expr) {
	const mostPieces = 24
	var pieces []expr.Expr
	expr.Visit(func(e expr.Expr) bool {
		if !m.known.Any(e, expr.OnState) && !m.known.Only(e, 0) && e.Op() != expr.Variable {
			parts = append(parts, e)
		}
		return m.known.Any(e, expr.OnState)
	}, exprs...)
	expr.Visit(func(e expr.Expr) bool {
		switch e.Op() {
		case expr.Add, expr.Sub, expr.Mul, expr.Neg:
			return true
		case expr.Exp, expr.Div, expr.If, expr.Less, expr.LessEqual, expr.Max, expr.Pow:
			if len(pieces) < mostPieces && !m.known.Only(e, 0) && !slices.Contains(parts, e) {
				pieces = append(pieces, e)
			}
		}
		return false
	}, parts...)
	return append(parts, pieces...)
}

// Unseen returns, for each axis, the positions of the features of the data that
// the nodes of g miss along it: points that stand far outside the values at the
// corners of their cell. It is nil if there are none.
func (m *Model) Unseen(g *grid.Grid) (positions [][]float64) {
	for _, s := range m.surveys {
		for _, p := range s.Samples {
			if !missed(s, p, g, 1<<len(g.Axes)-1) || m.Problem.Shaped() && m.Problem.Where.At(expr.X, p.At[0]).At(expr.Y, p.At[1]).Is(0) {
				continue
			}
			if positions == nil {
				positions = make([][]float64, len(g.Axes))
			}
			var axes []int
			for k := range g.Axes {
				if missed(s, p, g, 1<<k) {
					axes = append(axes, k)
				}
			}
			for k := range g.Axes {
				if slices.Contains(axes, k) || axes == nil && s.Uses(k) {
					positions[k] = append(positions[k], p.At[k])
				}
			}
		}
	}
	return positions
}

// missed reports whether a sample stands out from the nodes round it, along the axes in a bit mask.
func missed(s *expr.Survey, p expr.Sample, g *grid.Grid, axes int) bool {
	var at [expr.MaxAxes + 1]float64
	lo, hi := math.Inf(1), math.Inf(-1)
	for corner := range 1 << len(g.Axes) {
		if corner&^axes != 0 {
			continue
		}
		point := append(at[:0], p.At...)
		for k := range g.Axes {
			if a := &g.Axes[k]; axes>>k&1 == 1 {
				point[k] = a.At(math.Floor(a.Index(point[k])) + float64(corner>>k&1))
			}
		}
		v := s.At(point...)
		lo, hi = min(lo, v), max(hi, v)
		if !s.StandsOut(p.Value, lo, hi) {
			return false
		}
	}
	return true
}

// Breaks returns the positions along axis k at which the data have a kink or a
// jump all across the other axes, or at least its first few.
func (m *Model) Breaks(k int) []float64 {
	exprs := append(Formulas(m.Problem.Species), m.Problem.Where)
	for _, s := range m.Problem.Species {
		exprs = append(exprs, s.Initial, s.Rim.Kind)
	}
	return append(m.breaksOf(k, exprs...), m.placesOfMasses(k, exprs...)...)
}

func (m *Model) breaksOf(k int, exprs ...expr.Expr) (positions []float64) {
	const evaluations = 2000
	a := m.Problem.Space[k]
	expr.Visit(func(e expr.Expr) bool {
		if !m.known.Any(e, expr.OnSwitch) {
			return false
		}
		if !m.known.Only(e, expr.OnSpace) || !slices.Equal(expr.Symbols(m.Bind(e)), []expr.Symbol{a.Symbol()}) {
			return true
		}
		resolution := numeric.Epsilon * a.Length()
		pieces, _ := expr.Enclose(m.Bind(e), a.Symbol()).Breaks(expr.Box{expr.Between(a.Min, a.Max)}, 0, resolution, evaluations)
		for _, piece := range pieces {
			if piece.Width() <= max(resolution, 2*numeric.Epsilon*math.Abs(piece.Lo)) {
				positions = append(positions, piece.Middle())
			}
		}
		return false
	}, exprs...)
	return positions
}

// maxSwitches limits the times at which the equations may jump.
const maxSwitches = 100_000

// switchTimes returns the ends of the range of time, and between them the times at
// which the steps, which are functions of t alone, jump.
func (m *Model) switchTimes(steps []expr.Expr) ([]float64, error) {
	const evaluationsPerSwitch = 200
	span := m.Problem.Time
	resolution := 0x1p-50 * max(-span.Min, span.Max)
	shortestPhase := 64 * resolution
	var times []float64
	for _, e := range steps {
		c := expr.Enclose(m.Bind(e), expr.T)
		pieces, complete := c.Breaks(expr.Box{expr.Between(span.Min, span.Max)}, 0, resolution, evaluationsPerSwitch*maxSwitches)
		for _, piece := range pieces {
			if c.At(piece.Lo) != c.At(piece.Hi) {
				times = append(times, piece.Hi)
			}
		}
		if !complete || len(times) > maxSwitches {
			return nil, pde.InputErrorf("the equations switch more than %d times; shorten the range of t, or use a smooth function of t", maxSwitches)
		}
	}
	slices.Sort(times)
	kept := []float64{span.Min}
	for _, t := range times {
		if t-kept[len(kept)-1] >= shortestPhase && span.Max-t >= shortestPhase {
			kept = append(kept, t)
		}
	}
	return append(kept, span.Max), nil
}
