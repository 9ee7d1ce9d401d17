package fdm

import (
	"cmp"
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/adapt"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/fdm/internal/stencil"
	"github.com/rdlab-go/rdlab/pde"
)

// Memory for the stored states of one run, in bytes.
const (
	checkedMemory   = 256 << 20
	uncheckedMemory = 128 << 20
)

// plan returns what the options say of every run. On a fixed grid that is all of it,
// but for a fixed step that is left to the solver.
func (o Options) plan(m *model.Model) run.Plan {
	p := run.Plan{Order: o.Order, Method: o.Scheme.method(), Dt: o.Dt, Times: o.Times, AllowUnstable: o.AllowUnstable, Averaged: o.Average || o.Cells == 0, Memory: checkedMemory}
	if o.Tol == 0 {
		p.Memory = uncheckedMemory
	}
	if o.Order == 0 {
		p.Averaged = p.Averaged || o.Tol > 0
		p.Order = chooseOrder(m, p.Averaged)
		for o.Cells > 0 && o.Cells < stencil.FewestCells(p.Order) {
			p.Order -= 2
		}
		p.MonotoneStart = p.Order > 2 && m.OvershootNearsPole()
	}
	p.Linear = p.Order == 2 && (m.Degenerate() || m.HasInterfaces())
	if o.Cells > 0 {
		const detailMargin = 10 // The errors of the steps add up to at least this many tolerances.
		p.Spacings = o.grid(m.Problem).Spacings
		p.Tol = o.stepTolerance(len(m.Problem.Space), p.Order)
		p.Detail = detailMargin * p.Tol
		if o.Scheme == ETDRK4 { // Its steps are long, and no more accurate than this.
			p.Detail = min(cmp.Or(o.Tol, defaultTol), defaultTol)
		}
	}
	return p
}

// chooseOrder returns the highest order that is safe and of use.
func chooseOrder(m *model.Model, averaged bool) int {
	if m.Degenerate() || m.HasInterfaces() || m.Junctions() != nil || m.NeedsNarrowMasses() {
		return 2
	}
	m.UpwindWhereConvective()
	switch {
	case !averaged && m.Any(func(l *model.Laws, i, _ int) bool { return m.Jumps(l.Species[i].Rate) }):
		return 2 // A sampled jump is of first order, whatever the stencil.
	case m.ReflectsWaves():
		return 4 // The one-sided stencils of order 6 amplify such waves.
	}
	return 6
}

// stepTolerance returns the tolerance of the steps on a fixed grid.
func (o Options) stepTolerance(axes, order int) float64 {
	const (
		fixedSteps = 1e-11 // for their history, and their implicit equations
		plane      = 1e-7
		// On a line, a very fine grid is a request for accuracy: the tolerance falls as
		// its error would, from 1 at coarseCells.
		loosestLine, tightestLine, coarseCells = 1e-8, 1e-12, 30
	)
	switch {
	case o.Scheme.fixed():
		return fixedSteps
	case o.StepTol > 0:
		return o.StepTol
	case o.Tol > 0:
		return adapt.StepTolerance(o.Tol)
	case axes > 1:
		return plane
	}
	return min(max(math.Pow(coarseCells/float64(o.Cells), float64(order)), tightestLine), loosestLine)
}

// defaultStep returns a fixed step that is safely stable and divides the range of time.
func defaultStep(m *model.Model, p run.Plan, scheme Scheme) (float64, error) {
	const stableShare, fewestSteps = 0.9, 100
	s, err := stencil.New(m, p).Stability()
	if err != nil {
		return 0, err
	}
	length := m.Problem.Time.Length()
	steps := math.Ceil(max(fewestSteps, length/(stableShare*s.MaxDt)))
	if steps > MaxSteps {
		return 0, pde.InputErrorf("%s needs %.3g steps to be stable, and the limit is %g; use fewer cells, or leave the scheme to the solver", scheme, steps, float64(MaxSteps))
	}
	return length / steps, nil
}
