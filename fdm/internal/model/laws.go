package model

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// Laws are the equations of a phase, with their linearisation.
type Laws struct {
	Stated  []pde.Species
	Species []pde.Species // with the singular points of their formulas removed
	// Functionals and Shown are the problem's, likewise.
	Functionals []pde.Functional
	Shown       []expr.Expr
	// Coupling[i][j] says how the rate of species i depends on species j.
	Coupling [][]Coupling
	// Radicands are the formulas that are raised to fractional powers. Rounding may
	// take them just below zero, where the rates treat them as zero.
	Radicands []expr.Expr
	// HasFlux says along which axes some rate has the derivative of a flux.
	HasFlux [expr.MaxAxes]bool

	convective bool // advection dominates diffusion
	singular   bool // a rate has an infinite slope in the initial state
}

// A Coupling holds the partial derivatives of a rate with respect to a species and
// to its derivatives.
type Coupling struct {
	Reaction  expr.Expr
	Advection [expr.MaxAxes]expr.Expr
	// Second[k][l] is that with respect to the derivative along both axes k and l.
	Second [expr.MaxAxes][expr.MaxAxes]expr.Expr
}

// Diffusion returns the factor of the second derivative along axis k.
func (c *Coupling) Diffusion(k int) expr.Expr { return c.Second[k][k] }

func (m *Model) newLaws(stated []pde.Species) *Laws {
	l := &Laws{Stated: stated}
	regularise := expr.Rewriter(regulariser{m, l}.rule)
	l.Species = rewriteFormulas(stated, regularise)
	l.addObserved(m.Problem, regularise)
	expr.Visit(func(e expr.Expr) bool {
		if e.Op() == expr.Derivative {
			l.HasFlux[e.Symbol().Axis()] = true
		}
		return true
	}, Formulas(l.Species)...)
	for _, s := range l.Species {
		rate := s.Rate.Expand()
		held, row := expr.Fields(rate), make([]Coupling, len(l.Species))
		by := func(v expr.Symbol) expr.Expr {
			if !slices.Contains(held, v) {
				return expr.Num(0)
			}
			return rate.Diff(v)
		}
		for j, other := range l.Species {
			row[j].Reaction = by(other.Symbol())
			for k := range expr.MaxAxes {
				slope := other.Symbol().Along(expr.Axis(k))
				row[j].Advection[k] = by(slope)
				for n := range expr.MaxAxes {
					row[j].Second[k][n] = by(slope.Along(expr.Axis(n)))
				}
			}
		}
		l.Coupling = append(l.Coupling, row)
	}
	return l
}

// Diffuses reports whether species i has a derivative of its own along axis k, of second order or more.
func (l *Laws) Diffuses(i, k int) bool {
	return !l.Coupling[i][i].Diffusion(k).Is(0) || l.partners(i, k) != nil
}

// Speed returns how fast waves carry species i along axis k.
func (l *Laws) Speed(i, k int) expr.Expr {
	speed := l.Coupling[i][i].Advection[k].Abs()
	for j := range l.Species {
		if j != i && l.evolves(i, j) {
			speed = speed.Add(l.Coupling[i][j].Advection[k].Mul(l.Coupling[j][i].Advection[k]).Abs().Sqrt())
		}
	}
	return speed
}

// Upwinded reports whether species i is carried along axis k with no diffusion to
// damp its shortest waves, or too little.
func (l *Laws) Upwinded(i, k int) bool {
	return (l.convective || !l.Diffuses(i, k)) && !l.Speed(i, k).Is(0) && l.partners(i, k) == nil
}

// Reaction returns the rate of species i where the state is uniform.
func (l *Laws) Reaction(i int) expr.Expr {
	rate, flat := l.Species[i].Rate.Expand(), map[expr.Symbol]expr.Expr{}
	for _, v := range expr.Fields(rate) {
		if v.SpaceOrder() > 0 {
			flat[v] = expr.Num(0)
		}
	}
	return rate.Substitute(flat)
}

// Growth returns the rate at which a small change in species i grows where it is,
// and the frequency at which it then oscillates. Each other species contributes as
// it would to the eigenvalues of their two-by-two block.
func (l *Laws) Growth(i int) (rate, frequency expr.Expr) {
	if !l.evolves(i) {
		return expr.Num(0), expr.Num(0)
	}
	rate, frequency = l.Coupling[i][i].Reaction, expr.Num(0)
	for j := range l.Species {
		feedback := l.Coupling[i][j].Reaction.Mul(l.Coupling[j][i].Reaction)
		if j == i || feedback.Is(0) || !l.evolves(j) {
			continue
		}
		half := l.Coupling[i][i].Reaction.Sub(l.Coupling[j][j].Reaction).Mul(expr.Num(0.5))
		rate = rate.Add(half.Mul(half).Add(PositivePart(feedback)).Sqrt().Sub(half.Abs()))
		frequency = frequency.Add(PositivePart(half.Mul(half).Add(feedback).Neg()).Sqrt())
	}
	return rate, frequency
}

// Departure returns how far species i is from a uniform steady state, times its rate
// of growth. It adds the change that Newton's method would make to that over a diffusion length.
func (l *Laws) Departure(i, axes int) expr.Expr {
	rate, _ := l.Growth(i)
	departure := l.Reaction(i).Abs()
	for k := range axes {
		slope := expr.Var(l.Species[i].Symbol().Along(expr.Axis(k)))
		departure = departure.Add(l.Coupling[i][i].Diffusion(k).Mul(rate).Abs().Sqrt().Mul(slope.Abs()))
	}
	return departure
}

// Diffusivities returns formulas that are negative where species i diffuses
// backward: the least eigenvalue of each two-by-two block that it is part of.
func (l *Laws) Diffusivities(i, axes int) (least []expr.Expr) {
	eigenvalue := func(a, d, product expr.Expr) expr.Expr {
		half := a.Sub(d).Mul(expr.Num(0.5))
		return d.Add(half).Sub(PositivePart(half.Mul(half).Add(product)).Sqrt())
	}
	own := &l.Coupling[i][i]
	for k := range axes {
		if !l.evolves(i) {
			break
		}
		if damping := l.leadingDamping(i, k); damping != own.Diffusion(k) {
			least = append(least, damping)
			continue
		}
		alone := true
		for j := range l.Species {
			if product := l.Coupling[i][j].Diffusion(k).Mul(l.Coupling[j][i].Diffusion(k)); j != i && !product.Is(0) && l.evolves(j) {
				least, alone = append(least, eigenvalue(own.Diffusion(k), l.Coupling[j][j].Diffusion(k), product)), false
			}
		}
		if alone && !own.Diffusion(k).Is(0) {
			least = append(least, own.Diffusion(k))
		}
		for n, mixed := range own.Second[k][:k] {
			if !mixed.Is(0) {
				least = append(least, eigenvalue(own.Diffusion(k), own.Diffusion(n), mixed.Mul(mixed).Mul(expr.Num(0.25))))
			}
		}
	}
	return least
}

// PositivePart returns max(e, 0).
func PositivePart(e expr.Expr) expr.Expr { return e.Max(expr.Num(0)) }
