package adapt

import (
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/refine"
)

// A roughness holds, for each axis and each node along it, the largest undivided
// difference of a run's order, relative to the range of the species. It shows where
// cells are needed, and by how fast it falls with the grid, how smooth the solution is.
type roughness [][]float64

func (r roughness) largest(k int) float64 { return slices.Max(r[k]) }

func (r roughness) overall() (largest float64) {
	for k := range r {
		largest = max(largest, r.largest(k))
	}
	return largest
}

func everySpecies(_, _ int) bool { return true }

const (
	// roughValues limits the values that are looked at, and fewestStates is the least
	// number of states whatever their size.
	roughValues, fewestStates = 1 << 18, 16
	// settling is the share of the time after a jump in which the state is rough on any grid.
	settling = 1.0 / (checkPoints - 1)
)

// differenceOrder returns the order of the differences that measure a run's error.
func differenceOrder(r *run.Result) int {
	if r.Plan.Order == run.Spectral {
		return highDifference
	}
	return r.Plan.Order
}

// highDifference is an order above that of any stencil.
const highDifference = 8

// someStates returns the numbers of a few of the states that pass a test, evenly
// spread and with the last. A steady state passes every test.
func someStates(r *run.Result, most int, passes func(n int) bool) (numbers []int) {
	if r.Steady() {
		return []int{0}
	}
	for n := range r.States {
		if passes(n) {
			numbers = append(numbers, n)
		}
	}
	return thin(numbers, most)
}

// thin returns at most so many of the numbers, evenly spread and with the last.
func thin(numbers []int, most int) (kept []int) {
	stride, last := (len(numbers)+most-1)/most, len(numbers)-1
	for i := last; i >= 0; i -= stride {
		kept = append(kept, numbers[i])
	}
	return kept
}

// settledStates returns some states that bear on the tolerance, and those at the requested times.
func (j *Job) settledStates(r *run.Result) []int {
	phases, length := j.Model.Phases, j.Model.Problem.Time.Length()
	states := someStates(r, max(roughValues/len(r.States[0]), fewestStates), func(n int) bool {
		i, _ := slices.BinarySearchFunc(phases, r.Times[n], func(ph *model.Phase, t float64) int { return int(math.Copysign(1, ph.To-t)) })
		ph := phases[min(i, len(phases)-1)]
		return n > 0 && r.Times[n] > r.Times[n-1] && r.Times[n]-ph.From >= min(settling*length, (ph.To-ph.From)/2)
	})
	return append(states, someStates(r, fewestStates, func(n int) bool {
		return n > 0 && r.Times[n] > r.Times[n-1] && slices.Contains(j.At.Column(expr.T), r.Times[n])
	})...)
}

// roughnessOf measures the species that count along each axis, in some states.
func (j *Job) roughnessOf(r *run.Result, states []int, order int, counts func(i, k int) bool) roughness {
	rough := make(roughness, len(r.Grid.Axes))
	for k, a := range r.Grid.Axes {
		rough[k] = make([]float64, a.Nodes)
		profile := make([]float64, a.Nodes)
		for i, e := range r.Extents {
			if e.Magnitude() <= noiseMargin*e.Noise || !counts(i, k) {
				continue
			}
			scale := refine.Scale(e.Lo, e.Hi, max(j.Tol, MinTol))
			for _, n := range states {
				r.Grid.Roughness(profile, r.Grid.Field(r.States[n], i), k, order)
				for node, v := range profile {
					rough[k][node] = max(rough[k][node], v/scale)
				}
			}
		}
	}
	return rough
}

// unresolvedAxes says which need more cells. One does not if its roughness stands for
// an error far under the tolerance, and is small in every state even beside that
// state's own variation, which may be tiny now and matter later.
func (j *Job) unresolvedAxes(l *level) []bool {
	const negligible, small = 0.02, 10 // tolerances
	r := l.Result
	order, rough := differenceOrder(r), make([]float64, len(r.Grid.Axes))
	for _, n := range append(thin(j.settledStates(r), fewestStates), 0) {
		for i := range r.Extents {
			field := r.Grid.Field(r.States[n], i)
			e := r.Grid.Extremes(field)
			size, _ := e.Magnitude()
			rounding := math.Ldexp(noiseMargin*numeric.Epsilon*size, order)
			for k, a := range r.Grid.Axes {
				profile := make([]float64, a.Nodes)
				r.Grid.Roughness(profile, field, k, order)
				rough[k] = max(rough[k], (slices.Max(profile)-rounding)/(e.Hi-e.Lo+run.Tiny))
			}
		}
	}
	unresolved, amplified := make([]bool, len(rough)), l.amplification()
	for k, v := range rough {
		unresolved[k] = l.roughness.largest(k)*amplified > negligible*j.Tol || v*amplified > small*j.Tol
	}
	return unresolved
}

// steep is the change between two nodes, as a share of the magnitude, that marks a
// front as narrow as the cells.
const steep = 0.1

// shocked reports whether r has such a front, after the start, in a species that
// carries itself. The stencil then decides where that front goes, and successive
// grids can agree on the wrong place.
func (j *Job) shocked(r *run.Result) bool {
	return j.Model.Any(func(l *model.Laws, i, k int) bool {
		if !l.Upwinded(i, k) || !slices.Contains(expr.Fields(l.Coupling[i][i].Advection[k]), l.Species[i].Symbol()) {
			return false
		}
		span, last, found := j.Model.Problem.Time, r.Grid.Last(), false
		last[k]--
		for _, n := range someStates(r, 2*fewestStates, func(n int) bool { return r.Times[n] > span.Min+span.Length()/10 }) {
			field := r.Grid.Field(r.States[n], i)
			grid.Each(grid.Node{}, last, func(node grid.Node) {
				at := r.Grid.Offset(node)
				found = found || math.Abs(field[at+r.Grid.Axes[k].Stride]-field[at]) > steep*r.Extents[i].Magnitude()
			})
		}
		return found
	})
}
