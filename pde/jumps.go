package pde

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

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

// breaks returns the points inside the domain at which e has a kink or a jump along
// axis k, on so many lines. Any species in e has an arbitrary value.
func (p *Problem) breaks(e expr.Expr, k, lines int) Points {
	const (
		margin      = 1e-6 // of the axis, so that both sides of a break are in the domain
		coarse      = 1e-3 // of another axis, in looking for a line that meets a break
		evaluations = 4096 // in one search
	)
	symbols := expr.Symbols(e)
	for _, a := range p.Axes() {
		if !slices.Contains(symbols, a.Symbol()) {
			symbols = append(symbols, a.Symbol())
		}
	}
	enclosure, inside, found := expr.Enclose(e, symbols...), p.scatter(lines), Points{}
	for _, field := range expr.State(e) {
		inside[field.Name] = slices.Repeat([]float64{1 / math.Phi}, lines)
	}
	place := func(a Axis) int { return slices.Index(symbols, a.Symbol()) }
	axis := p.Space[k]
	for j := range lines {
		box := make(expr.Box, len(symbols))
		for n, s := range symbols {
			box[n] = expr.Between(p.valueAt(inside, s, j), p.valueAt(inside, s, j))
		}
		box[place(axis)] = expr.Between(axis.Min+margin*axis.Length(), axis.Max-margin*axis.Length())
		if j == 0 { // aim the first line at the breaks, which may surround a small patch
			others := slices.Delete(slices.Clone(p.Space), k, k+1)
			for _, a := range others {
				box[place(a)] = expr.Between(a.Min, a.Max)
			}
			for _, a := range others {
				pieces, _ := enclosure.Breaks(box, place(a), coarse*a.Length(), evaluations)
				v := append(joinTouching(pieces), box[place(a)])[0].Middle()
				box[place(a)] = expr.Between(v, v)
			}
		}
		pieces, _ := enclosure.Breaks(box, place(axis), breakResolution*axis.Length(), evaluations)
		for _, piece := range joinTouching(pieces) {
			at := map[string]float64{}
			for n, s := range symbols {
				at[p.Spell(s.Base())] = box[n].Middle()
			}
			at[axis.Name] = piece.Middle()
			for name, v := range at {
				found[name] = append(found[name], v)
			}
		}
	}
	return found
}

// breakGap is the share of an axis at which the two sides of a break are compared.
const breakGap = 1000 * breakResolution

// beside returns e at the points, moved along an axis by a share of its length.
func (p *Problem) beside(e expr.Expr, points Points, a Axis, share float64) []float64 {
	moved := maps.Clone(points)
	moved[a.Name] = slices.Clone(points[a.Name])
	floats.AddConst(share*a.Length(), moved[a.Name])
	return p.sample(e, moved)
}

// jumps reports at which of the breaks e jumps along an axis. A jump, unlike a
// steep slope, is no smaller across a narrower gap.
func (p *Problem) jumps(e expr.Expr, breaks Points, a Axis) []bool {
	const wider, kept = 10, 0.9 // the share of a change that a gap so much narrower keeps
	across := func(gap float64) []float64 {
		change := p.beside(e, breaks, a, gap)
		floats.Sub(change, p.beside(e, breaks, a, -gap))
		return change
	}
	size := max(numeric.Largest(p.sample(e, p.scatter(checkPoints))), numeric.Largest(p.sample(e, breaks)))
	narrow, wide, jumps := across(breakGap), across(wider*breakGap), make([]bool, breaks.Len())
	for j := range jumps {
		jumps[j] = math.Abs(narrow[j]) > max(kept*math.Abs(wide[j]), visibleJump*size)
	}
	return jumps
}

// refuseJump fails if e jumps along axis k. The chain rule would lose the point
// mass that its derivative has there.
func (b *builder) refuseJump(at syntax.Position, e expr.Expr, k int) {
	const lines = 16
	if !e.HasStep() || k >= len(b.Space) {
		return
	}
	axis, breaks := b.Space[k], b.breaks(e, k, lines)
	if breaks.Len() == 0 {
		return
	}
	if j := slices.Index(b.jumps(e, breaks, axis), true); j >= 0 {
		at.Failf("this differentiates a formula that jumps at %s = %.4g, where the result is infinite; smooth the jump with tanh, or keep it in a flux, as in dx(D*u_x)", axis.Name, breaks[axis.Name][j])
	}
}

// checkInterfaces looks where a piecewise exact solution in one dimension, or a
// coefficient, changes its formula. Scattered points miss such places, and there
// diffusion demands that the solution and its flux be continuous.
func (b *builder) checkInterfaces(i int) {
	const degenerate = 1e-3 // of the largest diffusivity; less allows a sharp edge
	s := b.Species[i]
	if len(b.Space) != 1 || !isPiecewise(s.Exact, s.Rate) {
		return
	}
	axis := b.Space[0]
	if _, known := b.onExact(s.Rate); !known {
		return
	}
	diffusivity, _ := b.onExact(s.Rate.Diff(s.Symbol().Along(expr.X, expr.X)))
	breaks := b.breaks(s.Exact.Add(diffusivity), 0, 1)
	if breaks.Len() == 0 {
		return
	}
	jumps := func(e expr.Expr) []bool {
		e, _ = b.onExact(e)
		return b.jumps(e, breaks, axis)
	}
	// The sum of the fluxes may be continuous where each is not, and may jump with a
	// coefficient where none does.
	fluxes, total := fluxesOf(s.Rate)
	valueJumps, totalJumps, someFluxJumps := jumps(s.Exact), jumps(total), make([]bool, breaks.Len())
	for _, flux := range fluxes {
		for j, jumped := range jumps(flux) {
			someFluxJumps[j] = someFluxJumps[j] || jumped
		}
	}
	least := degenerate * numeric.Largest(b.sample(diffusivity, b.scatter(checkPoints)))
	left, right := b.beside(diffusivity, breaks, axis, -breakGap), b.beside(diffusivity, breaks, axis, breakGap)
	for j := range breaks.Len() {
		if min(left[j], right[j]) > least && (valueJumps[j] || totalJumps[j] && someFluxJumps[j]) {
			b.places[i].exact.Failf("the exact solution does not satisfy the equation of %s at %s, where it or its flux jumps; correct it, or remove `exact`",
				s.Name, describePoint(b.Axes(), breaks, j))
		}
	}
}

func isPiecewise(exprs ...expr.Expr) (found bool) {
	expr.Visit(func(e expr.Expr) bool {
		found = found || e.Op().IsPiecewise()
		return !found
	}, exprs...)
	return found
}

// fluxesOf returns what a rate differentiates once more along x, and their sum with
// the rate's coefficients.
func fluxesOf(rate expr.Expr) (fluxes []expr.Expr, total expr.Expr) {
	replaced := func(by func(flux expr.Expr) expr.Expr) expr.Expr {
		return expr.Rewriter(func(e expr.Expr, _ func(expr.Expr) expr.Expr) expr.Expr {
			switch {
			case e.Op() == expr.Derivative:
				return by(e.Args()[0])
			case e.Op() == expr.Variable && e.Symbol().SpaceOrder() == 2:
				return by(expr.Var(e.Symbol().Base().Along(expr.X)))
			}
			return expr.Expr{}
		})(rate)
	}
	sources := replaced(func(flux expr.Expr) expr.Expr {
		fluxes = append(fluxes, flux)
		return zero
	})
	return fluxes, replaced(func(flux expr.Expr) expr.Expr { return flux }).Sub(sources)
}
