package pinnlib

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
)

// A judge measures a network against an independent solution. It decides when
// to stop or start again, and gives each species' size, but never a label.
type judge struct {
	points pde.Points
	want   [][]float64
	ranges []Range
	// doubt is the reference's own relative error.
	doubt float64
}

// familyValues is how many values of a family's parameter are judged.
const familyValues = 9

// newJudge solves the problem by finite differences, ten times better than tol.
// An exact solution takes over once a rough such solve has agreed with it. That
// solve also refuses what is ill posed, which a network would not notice.
func newJudge(ctx context.Context, p *pde.Problem, tol float64, budget time.Duration) (*judge, error) {
	const rough = 1e-3
	if !p.HasExact() {
		return gridJudge(ctx, p, tol/10, budget, familyValues, 100)
	}
	grid, err := gridJudge(ctx, p, rough, min(budget, time.Second), 2, 20)
	if err != nil {
		return nil, err
	}
	if disagreement, _ := grid.measure(pde.Exact(p).Eval); disagreement > 10*max(rough, grid.doubt) {
		return gridJudge(ctx, p, tol/10, budget, familyValues, 100)
	}
	points := withEarlyTimes(p.ScoringGrid())
	j := &judge{points: points, want: pde.Exact(p).Eval(points)}
	return j.finish(p), nil
}

// gridJudge compares on n points an axis, at some values of each family parameter.
func gridJudge(ctx context.Context, p *pde.Problem, tol float64, budget time.Duration, values, n int) (*judge, error) {
	members := []*pde.Problem{p}
	for _, a := range p.Family {
		var pinned []*pde.Problem
		for _, member := range members {
			for _, v := range a.Spread(max(2, values/len(p.Family))) {
				q, err := member.With(a.Name, v)
				if err != nil {
					return nil, err
				}
				pinned = append(pinned, q)
			}
		}
		members = pinned
	}
	if len(members) > 1 && len(p.Space) > 1 {
		n = min(n, 40)
	}
	j := &judge{points: pde.Points{}, want: make([][]float64, len(p.Species))}
	deadline := time.Now().Add(budget)
	for i, q := range members {
		share := max(time.Until(deadline)/time.Duration(len(members)-i), time.Millisecond)
		reference, err := fdm.Solve(display.Quiet(ctx), q, fdm.Options{Tol: max(tol, 1e-12), Budget: share})
		if err != nil && !errors.Is(err, pde.ErrInaccurate) {
			return nil, err
		}
		points := withEarlyTimes(q.Grid(n))
		for s, column := range reference.Eval(points) {
			j.want[s] = append(j.want[s], column...)
		}
		for _, a := range p.Family {
			v, _ := q.Param(a.Name)
			points[a.Name] = slices.Repeat([]float64{v}, points.Len())
		}
		for name, column := range points {
			j.points[name] = append(j.points[name], column...)
		}
		j.doubt = max(j.doubt, reference.Report().ErrorEstimate)
	}
	return j.finish(p), nil
}

// withEarlyTimes adds points inside a grid's first interval of time, in which a
// quick transient could hide. Half as many lie at each halving of the interval.
func withEarlyTimes(grid pde.Points) pde.Points {
	times := grid.Column(expr.T)
	start := times[0]
	interval := times[slices.IndexFunc(times, func(t float64) bool { return t != start })] - start
	var initial []int
	for i, t := range times {
		if t == start {
			initial = append(initial, i)
		}
	}
	for _, stride := range []int{2, 4, 8} {
		for k := stride / 2; k < len(initial); k += stride {
			for name, column := range grid {
				grid[name] = append(column, column[initial[k]])
			}
			grid[expr.T.Name][grid.Len()-1] += interval / float64(stride)
		}
	}
	return grid
}

// finish takes the ranges, and then drops the initial time.
func (j *judge) finish(p *pde.Problem) *judge {
	for _, values := range j.want {
		j.ranges = append(j.ranges, Range{floats.Min(values), floats.Max(values)})
	}
	return j.within(p.Time)
}

// within returns the judge of the times after a window's start, up to its end.
func (j *judge) within(window pde.Axis) *judge {
	var indices []int
	for i, t := range j.points.Column(expr.T) {
		if t > window.Min && t <= window.Max {
			indices = append(indices, i)
		}
	}
	if len(indices) == j.points.Len() {
		return j
	}
	return j.subset(indices)
}

// sample returns a quick judge, of about a thousand of the points.
func (j *judge) sample() *judge {
	const size = 1024
	n, rng := j.points.Len(), rand.New(rand.NewPCG(1, 2))
	if n <= size {
		return j
	}
	indices := make([]int, size)
	for k := range indices {
		indices[k] = int((float64(k) + rng.Float64()) / size * float64(n))
	}
	return j.subset(indices)
}

func (j *judge) subset(indices []int) *judge {
	part := &judge{points: j.points.Pick(indices), ranges: j.ranges, doubt: j.doubt}
	for _, values := range j.want {
		part.want = append(part.want, vector.Gather(values, indices))
	}
	return part
}

// measure returns the RMS difference from the reference: relative, for the worst
// species, and absolute, over all. Values that are not finite give +Inf.
func (j *judge) measure(eval func(pde.Points) [][]float64) (relative, absolute float64) {
	for s, got := range eval(j.points) {
		rms := floats.Distance(got, j.want[s], 2) / math.Sqrt(float64(len(got)))
		if math.IsNaN(rms) {
			return math.Inf(1), math.Inf(1)
		}
		relative, absolute = max(relative, rms/j.magnitude(s)), absolute+rms*rms/float64(len(j.want))
	}
	return relative, math.Sqrt(absolute)
}

// times returns the judged times, in order.
func (j *judge) times() []float64 {
	return slices.Compact(slices.Sorted(slices.Values(j.points.Column(expr.T))))
}

// pathLength returns the judged times, and how far the species' means have
// moved by each, as a share of their whole path.
func (j *judge) pathLength() (times, path []float64) {
	times = j.times()
	path = make([]float64, len(times))
	for s, values := range j.want {
		sums, counts := make([]float64, len(times)), make([]float64, len(times))
		for i, t := range j.points.Column(expr.T) {
			k, _ := slices.BinarySearch(times, t)
			sums[k], counts[k] = sums[k]+math.Abs(values[i])/j.magnitude(s), counts[k]+1
		}
		floats.Div(sums, counts)
		for k := 1; k < len(times); k++ {
			path[k] += math.Abs(sums[k] - sums[k-1])
		}
	}
	floats.CumSum(path, path)
	floats.Scale(1/max(path[len(path)-1], 1e-300), path)
	return times, path
}

// magnitude returns the largest size of species s, or 1 if it is always zero.
func (j *judge) magnitude(s int) float64 {
	if size := max(-j.ranges[s].Min, j.ranges[s].Max); size > 0 {
		return size
	}
	return 1
}

// typicalRanges returns the ranges, widened where a species hardly varies.
func (j *judge) typicalRanges() []Range {
	ranges := slices.Clone(j.ranges)
	for s, r := range ranges {
		if least := 1e-3 * j.magnitude(s); r.Max-r.Min < least {
			ranges[s] = Range{r.Min - least, r.Max + least}
		}
	}
	return ranges
}
