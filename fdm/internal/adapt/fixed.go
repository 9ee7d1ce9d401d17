package adapt

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/refine"
)

// against returns the verdict on r whose errors are a multiple of its differences from another run.
func (j *Job) against(r, other *run.Result, c comparison, factor float64, ofOther Verdict) Verdict {
	v := Verdict{Estimate: min(factor*c.distance+ofOther.Estimate, refine.Unknown), HeldUntil: math.NaN(), Remedy: moreCells}
	if v.Estimate < refine.Unknown {
		v.Errors = &Errors{Other: &other.History, Factor: factor, OfOther: ofOther.Errors, RMS: factor * c.distance, Scales: c.scales, Roundings: roundings(r)}
		v.PointError = j.pointError(&r.History, v.Errors)
	}
	return v
}

// Check judges a run on a grid that the user chose: against one half as fine, or
// against one twice as fine where that leaves the answer open.
func (j *Job) Check(r *run.Result) Outcome {
	// At order 1 or better, the difference from the coarser run exceeds the error. That
	// from the finer one lacks its error, which is less for a smooth problem.
	const coarserFactor, finerFactor, smoothFinerFactor = 1.25, 1.5, 1.15
	if remedy := j.blindSpot(r, r); remedy != "" {
		return unchecked(r, remedy+moreCells)
	}
	o := unchecked(r, moreCells)
	if half := j.variant(r, 0.5); half != nil && j.Model.Unseen(half.Grid) == nil {
		o.Verdict = j.against(r, half, j.compare(half, r), coarserFactor, Verdict{})
		hopeless := len(r.Grid.Axes) > 1 && o.Estimate > j.Tol*math.Exp2(float64(r.Plan.Order)) && r.Plan.Order != run.Spectral
		if o.Excess(j.Tol) <= 1 || hopeless {
			return o
		}
	}
	if double := j.variant(r, 2); double != nil {
		factor := finerFactor
		if r.Plan.Order != 2 && j.Model.Smooth() {
			factor = smoothFinerFactor
		}
		o.Verdict = j.against(r, double, j.compare(r, double), factor, Verdict{})
	}
	return o
}

// variant runs on a grid that is finer by a factor, with steps to match. It is nil if that fails.
func (j *Job) variant(r *run.Result, factor float64) *run.Result {
	const stepOrder = 4 // The steps' tolerance goes as this power of the spacing.
	p := r.Plan.Refined(factor)
	r.Inform(&p)
	p.Averaged, p.Tol = true, max(p.Tol*math.Pow(factor, -stepOrder), MinTol)
	if slices.ContainsFunc(p.Spacings, func(s grid.Spacing) bool { return s.Cells < j.FewestCells }) || p.Cells()*float64(len(r.Extents)) > float64(j.MostValues) {
		return nil
	}
	other, _ := j.Run(p)
	return other
}

// CheckSteps judges steps that the user chose against accurate ones on the same grid,
// and adds the error of that grid. Twice the user's step would not do: two long steps
// can err alike, or both skip a pulse.
func (j *Job) CheckSteps(r *run.Result, accurate Outcome, shorter string) Outcome {
	c := j.compare(r, accurate.Result)
	o := Outcome{r, j.against(r, accurate.Result, c, 1, accurate.Verdict)}
	o.Remedy = accurate.Remedy
	switch {
	case accurate.Excess(j.Tol/2) <= 1:
		o.Remedy = "use " + shorter
	case c.distance > j.Tol/2:
		o.Remedy += " and " + shorter
	}
	return o
}

// plainRoughness is the amplitude of the shortest waves, as a share of a species'
// range, from which a grid plainly does not carry the solution.
const plainRoughness = 0.015

// shortestWaves returns the amplitude of those in the species that diffuse, once the start is past.
func (j *Job) shortestWaves(r *run.Result) (amplitude float64) {
	const order = highDifference // A high difference keeps the shortest waves, and little else.
	span := j.Model.Problem.Time
	late := someStates(r, fewestStates/2, func(n int) bool { return r.Times[n] >= span.Min+span.Length()/4 })
	rough := j.roughnessOf(r, late, order, func(i, k int) bool { return !r.Extents[i].Shown && j.Model.Phases[0].Laws.Diffuses(i, k) })
	for k := range rough {
		amplitude = max(amplitude, math.Ldexp(rough.largest(k), -order))
	}
	return amplitude
}

func (j *Job) plainlyUnresolved(r *run.Result) bool { return j.shortestWaves(r) > plainRoughness }

// Warning tests a fixed grid cheaply. If it plainly cannot carry the solution it says
// so, with a number of cells that would. Otherwise it is "".
func (j *Job) Warning(r *run.Result) string {
	const mostDoublings = 12
	cells, cause := r.Grid.Axes[0].Cells, "the solution changes from one node to the next"
	needed := cells
	// Doubling the cells at least quarters the shortest waves of a front that is nearly resolved.
	for amplitude := j.shortestWaves(r); amplitude > plainRoughness/4 && (needed > cells || amplitude > plainRoughness); amplitude /= 4 {
		needed *= 2
	}
	for needed > cells && needed < cells<<mostDoublings && float64(needed) < j.Model.FrontCells(r.Extents) {
		needed *= 2
	}
	space := j.Model.Problem.Space
	for math.Pow(float64(needed), float64(len(space))) < float64(j.MostValues) && j.Model.Unseen(grid.New(space, grid.Uniform(len(space), needed), 0)) != nil {
		needed, cause = 2*needed, "the data have a feature narrower than a cell"
	}
	if needed == cells {
		return ""
	}
	return fmt.Sprintf("%v cannot carry this solution, since %s; use about %d cells a side, or leave the grid to the solver", r.Grid, cause, needed)
}
