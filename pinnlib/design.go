package pinnlib

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// designs returns the kinds of network worth trying, the most economical first
// and the most general last.
func designs(p *pde.Problem, ranges []Range, o Options) []Network {
	all := []Network{{Hidden: []int{10, 10, 10}, Bypass: true, Ranges: ranges, Corners: findCorners(p, ranges)}}
	if bounded, ok := betweenBarriers(p, all[0]); ok {
		all = slices.Insert(all, 0, bounded)
	}
	// A travelling wave is a function of one variable, so trying for one costs little.
	wave := all[0]
	wave.Hidden, wave.Corners, wave.Wave, wave.LearnPowers = []int{4, 4, 4}, nil, true, !o.Wave && len(p.Family) > 0
	if steepness := wave.Gain / 4; steepness > 1 { // a long tail means a narrow front
		wave.Steepness, wave.Gain = steepness, 4
	}
	if slices.ContainsFunc(p.Species, func(s pde.Species) bool { return slices.Contains(expr.Symbols(s.Rate), expr.T) }) {
		wave.Drift = 6
	}
	if o.Wave {
		all = []Network{wave}
	} else if !periodic(p) && all[0].Corners == nil {
		all = slices.Insert(all, 0, wave)
	}
	for i := range all {
		all[i] = o.constrain(all[i])
	}
	return all
}

// betweenBarriers makes n learn z = logit(u), if u stays strictly between two
// steady states. Ahead of a front into an unstable state errors grow
// exponentially, so only relative accuracy counts there, and z measures just that.
func betweenBarriers(p *pde.Problem, n Network) (Network, bool) {
	bounds, ok := barriers(p, n.Ranges[0])
	if !ok {
		return n, false
	}
	given := givenValues(p)
	lowest := (given.Min - bounds.Min) / (bounds.Max - bounds.Min)
	n.Ranges, n.Bounded = []Range{bounds}, true
	n.Gain = max(1, -math.Log(lowest+margins(bounds).Min)/4)
	return n, lowest > 0 && given.Max <= bounds.Max
}

// margins says how near each bound relative accuracy is asked for. Rounding
// hides the distance from a bound, unless that bound is 0.
func margins(bounds Range) *Range {
	if bounds.Min == 0 {
		return &Range{1e-280, 1e-2}
	}
	return &Range{1e-2, 1e-2}
}

// givenValues returns the range of a lone species' initial and Dirichlet values.
func givenValues(p *pde.Problem) Range {
	species, points := p.Species[0], p.Grid(max(3, int(math.Pow(2000, 1/float64(len(p.Axes()))))))
	values := species.Initial.Eval(points.Len(), points.Column)
	for _, c := range slices.Concat(species.Boundary[0][:], species.Boundary[1][:]) {
		if c.Kind == pde.Dirichlet {
			values = append(values, c.Value.Eval(points.Len(), points.Column)...)
		}
	}
	return Range{slices.Min(values), slices.Max(values)}
}

// lossFor returns the loss that suits a network, with no points yet.
func (o Options) lossFor(n Network) Loss {
	loss := Loss{Dimensionless: true}
	if n.Bounded {
		loss.Margins = margins(n.Ranges[0])
	}
	if o.Lambda != nil {
		loss.Lambda = *o.Lambda
	}
	return loss
}
