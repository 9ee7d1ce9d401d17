package pde

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// checkSeams looks where a piecewise exact solution, or a coefficient, changes
// its formula along x. Scattered points miss such places, and there diffusion
// demands that the solution and its flux be continuous.
func (b *builder) checkSeams(i int) {
	s, axis := b.Species[i], b.Space[0]
	if len(b.Space) > 1 || switches(s.Exact, s.Rate) == nil {
		return
	}
	if _, known := b.onExact(s.Rate); !known {
		return
	}
	diffusivity, _ := b.onExact(s.Rate.Diff(s.Symbol().Along(expr.X).Along(expr.X)))
	seams, gap := b.seams(switches(s.Exact, diffusivity)), 1e-10*axis.Length()
	beside := func(e expr.Expr, j int, offset float64) float64 {
		return e.Eval(1, func(v expr.Symbol) []float64 {
			return []float64{seams[v.Name][j] + offset*numeric.Indicator(v == expr.X)}
		})[0]
	}
	// A jump, unlike a steep slope, is no smaller across a narrower gap.
	jumps := func(e expr.Expr, j int) bool {
		e, _ = b.onExact(e)
		across := func(gap float64) float64 { return math.Abs(beside(e, j, gap) - beside(e, j, -gap)) }
		return across(gap) > max(across(10*gap)/2, 1e-6*numeric.Largest(sample(e, b.scatter(checkPoints))))
	}
	// Fluxes are what the rate differentiates once more. Their sum may be
	// continuous where each is not.
	var fluxes []expr.Expr
	replaced := func(by func(flux expr.Expr) expr.Expr) expr.Expr {
		return expr.Fold(func(e expr.Expr, args []expr.Expr) expr.Expr {
			switch {
			case e.Op() == expr.Derivative:
				return by(e.Args()[0])
			case e.Op() == expr.Variable && e.Symbol().Order[0] == 2:
				return by(expr.Var(e.Symbol().Base().Along(expr.X)))
			}
			return e.WithArgs(args)
		}, s.Rate)[0]
	}
	total := replaced(func(flux expr.Expr) expr.Expr { return flux }).Sub(replaced(func(flux expr.Expr) expr.Expr { fluxes = append(fluxes, flux); return zero }))
	for j := range seams.Len() {
		if !(min(beside(diffusivity, j, -gap), beside(diffusivity, j, gap)) > 1e-3*numeric.Largest(sample(diffusivity, b.scatter(checkPoints)))) { // degenerate diffusion allows a sharp edge
			continue
		}
		if jumps(expr.Var(s.Symbol()), j) || jumps(total, j) && slices.ContainsFunc(fluxes, func(f expr.Expr) bool { return jumps(f, j) }) {
			b.places[i].exact.failf("the exact solution does not satisfy the equation of %s at %s, where it or its flux jumps; correct it, or remove `exact`",
				s.Name, describePoint(b.Axes(), seams, j))
		}
	}
}

// switches returns the formulas whose signs choose among the pieces of exprs.
func switches(exprs ...expr.Expr) (found []expr.Expr) {
	expr.Fold(func(e expr.Expr, _ []struct{}) struct{} {
		switch args := e.Args(); e.Op() {
		case expr.Less, expr.LessEqual, expr.Min, expr.Max:
			found = append(found, args[0].Sub(args[1]))
		case expr.Abs, expr.Sign:
			found = append(found, args[0])
		}
		return struct{}{}
	}, exprs...)
	return found
}

// seams returns where the first few switches change sign, on one line through
// the domain.
func (p *Problem) seams(switches []expr.Expr) Points {
	const most, samples, rounds = 8, 200, 6
	axes, inside := p.Axes(), p.scatter(checkPoints)
	line := make([][]float64, len(axes))
	for k, a := range axes {
		line[k] = inside[a.Name][:1]
	}
	var places []float64
	for _, e := range switches[:min(len(switches), most)] {
		margin := 1e-6 * axes[0].Length()
		line[0] = Linspace(axes[0].Min+margin, axes[0].Max-margin, samples)
		for round := 1; round <= rounds; round++ {
			values := sample(e, Mesh(axes, line...))
			j := slices.IndexFunc(values, func(v float64) bool { return (v > 0) != (values[0] > 0) })
			if j < 0 {
				break
			}
			if line[0] = Linspace(line[0][j-1], line[0][j], samples); round == rounds {
				places = append(places, line[0][0])
			}
		}
	}
	line[0] = places
	return Mesh(axes, line...)
}

// refuseJump fails if e jumps along axis k. The chain rule would lose the point
// mass that its derivative has there.
func (b *builder) refuseJump(at position, e expr.Expr, k int) {
	const lines, samples, rounds = 16, 500, 4
	if !e.HasStep() || k >= len(b.Space) {
		return
	}
	axis, inside := b.Space[k], b.scatter(checkPoints)
	for n := range lines {
		margin := 1e-6 * axis.Length()
		from, to := axis.Min+margin, axis.Max-margin
		var size, change, before float64
		for range rounds { // close in on the largest change
			line := Linspace(from, to, samples)
			values := e.Eval(samples, func(s expr.Symbol) []float64 {
				if s == axis.Symbol() {
					return line
				} else if column := inside[s.Name]; column != nil {
					return slices.Repeat(column[n:n+1], samples)
				}
				return slices.Repeat([]float64{1 / math.Phi}, samples) // any state
			})
			size, before, change = max(size, numeric.Largest(values)), change, 0
			for j := range samples - 1 {
				if d := math.Abs(values[j+1] - values[j]); d > change {
					from, to, change = line[j], line[j+1], d
				}
			}
		}
		if change > max(0.9*before, 1e-6*size) {
			at.failf("this differentiates a formula that jumps at %s = %.4g, where the result is infinite; smooth the jump with tanh, or keep it in a flux, as in dx(D*u_x)", axis.Name, to)
		}
	}
}

// breakResolution is the share of an axis to which a jump or kink is located.
const breakResolution = 1e-13

// joinTouching merges the ordered pieces that share an end.
func joinTouching(pieces []expr.Interval) (joined []expr.Interval) {
	for _, v := range pieces {
		if n := len(joined) - 1; n >= 0 && joined[n].Hi == v.Lo {
			joined[n].Hi, joined[n].Continuity = v.Hi, max(joined[n].Continuity, v.Continuity)
		} else {
			joined = append(joined, v)
		}
	}
	return joined
}
