package pde

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
)

// A pruner discards the boxes of states that hold no zero of a reaction, by
// interval branch and bound.
type pruner struct {
	*kinetics
	rateBounds, jacobianBounds []*expr.Enclosure
}

func newPruner(k *kinetics) pruner {
	enclose := func(exprs []expr.Expr) (bounds []*expr.Enclosure) {
		for _, e := range exprs {
			bounds = append(bounds, expr.Enclose(e, k.species...))
		}
		return bounds
	}
	return pruner{k, enclose(k.rates), enclose(k.jacobian)}
}

// survivors halves the region, level by level, until the boxes that may hold a zero
// are as narrow as roots are resolved, or too many. It returns the centres of
// an even sample of them.
func (p pruner) survivors(region expr.Box) (centres [][]float64) {
	// Both budgets count bounds of single formulas.
	const levelBudget, totalBudget = 20_000, 300_000
	cost := len(p.rateBounds) + len(p.jacobianBounds)
	boxes, spent := []expr.Box{region}, 0
	var narrow []expr.Box
	for len(boxes) > 0 && len(boxes)*cost < levelBudget && spent < totalBudget {
		spent += len(boxes) * cost
		var next []expr.Box
		for _, b := range boxes {
			switch along, possible := p.examine(b); {
			case !possible:
			case along < 0:
				narrow = append(narrow, b)
			default:
				cut := logMiddle(b[along])
				next = append(next, b.With(along, b[along].Lo, cut), b.With(along, cut, b[along].Hi))
			}
		}
		boxes = next
	}
	for _, group := range [][]expr.Box{narrow, boxes} {
		for j := 0; j < len(group); j += 1 + len(group)/newtonStarts {
			centre := make([]float64, len(region))
			for i, v := range group[j] {
				centre[i] = logMiddle(v)
			}
			centres = append(centres, centre)
		}
	}
	return centres
}

// examine reports whether every rate may vanish in b, and gives the species along
// which to cut b, or -1 if it is narrow. That is the species with the greatest
// share in the spread of the rates (the relative smear).
func (p pruner) examine(b expr.Box) (along int, possible bool) {
	n := len(b)
	values, middle := make([]expr.Interval, n), make([]float64, n)
	for i, bound := range p.rateBounds {
		values[i], middle[i] = bound.Over(b), b[i].Middle()
		if values[i].Lo > 0 || values[i].Hi < 0 {
			return 0, false
		}
	}
	shares, smears := make([]float64, n), make([]float64, n)
	for i, bound := range p.rateBounds {
		for j := range b {
			slope := p.jacobianBounds[i*n+j].Over(b)
			smears[j] = min(max(-slope.Lo, slope.Hi)*b[j].Width(), math.MaxFloat64/maxSpecies)
		}
		// By the mean value theorem, a continuous rate is within half this of its value in
		// the middle. The other half allows for rounding.
		spread := floats.Sum(smears)
		if values[i].Continuity == expr.Smooth && math.Abs(bound.At(middle...)) > spread && numeric.Finite(values[i].Width()) {
			return 0, false
		}
		if spread > 0 {
			floats.AddScaled(shares, 1/spread, smears)
		}
	}
	// A box that spans many decades is cut even where the rates' bounds do not ask for it.
	const weightOfDecades = 1e-2
	along, best := -1, 0.0
	for j, v := range b {
		score := shares[j] + weightOfDecades*(logScale(v.Hi)-logScale(v.Lo)) + math.SmallestNonzeroFloat64
		if v.Width() > max(rootTolerance*max(-v.Lo, v.Hi), smallestState) && score > best {
			along, best = j, score
		}
	}
	return along, true
}

// logScale is a logarithm that passes through 0.
func logScale(v float64) float64 { return math.Asinh(v / smallestState) }

// logMiddle returns the middle of v on the logScale, or its plain middle if the two are alike.
func logMiddle(v expr.Interval) float64 {
	lo, hi := logScale(v.Lo), logScale(v.Hi)
	switch {
	case hi-lo < 1:
		return v.Middle()
	case lo < 0 && hi > 0:
		return 0
	}
	return smallestState * math.Sinh((lo+hi)/2)
}
