package fdm

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/fdm/internal/adapt"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/refine"
	"github.com/rdlab-go/rdlab/pde"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
)

const (
	// maxMembers limits the values of one parameter at which a family is solved.
	maxMembers = 513
	// uncheckedTol is the tolerance of interpolation between members on a fixed grid.
	uncheckedTol = 1e-4
	// memberShare of the tolerance goes to each member, and the rest to interpolation.
	memberShare = 0.6
	// familyMemory, in bytes, ends a sweep. It leaves room for more members than share one solution's.
	familyMemory = 2 * checkedMemory
	// memberSharers is the number of members that share the memory of one solution.
	memberSharers = 8
	// A member may take mostTimeShare of the time left, so that a hard one leaves some
	// for the others, and leastBudgetShare of the budget however late it is.
	mostTimeShare, leastBudgetShare = 4, 25
)

// A sweep solves a family at values of its first parameter.
type sweep struct {
	job      job
	solution *Solution
	sampler  refine.Sweep[*Solution]
	tol      float64
	scales   []float64 // the largest of each species among the members compared
}

func (j job) sweep(p *pde.Problem) (*Solution, error) {
	f := &family{axis: p.Family[0]}
	s := &sweep{job: j, solution: &Solution{problem: p, family: f}, tol: cmp.Or(j.options.Tol, uncheckedTol), scales: make([]float64, fieldCount(p))}
	surveys := parameterSurveys(p)
	s.sampler = refine.Sweep[*Solution]{Solve: s.solveAt, Miss: s.miss, Hidden: func(lo, hi float64) bool {
		return slices.ContainsFunc(surveys, func(v *expr.Survey) bool { return v.SwingsBetween(f.valueOf(lo), f.valueOf(hi)) })
	}}
	v := &s.solution.verdict
	allowed := func() float64 { return max(s.tol-v.Estimate, v.Estimate/2) }
	err := s.sampler.Begin(f.knotOf(f.axis.Min), f.knotOf(f.axis.Max))
	for ; err == nil; err = s.sampler.Refine(allowed()) {
		s.takeMembers()
		late := j.options.Cells == 0 && time.Now().After(j.deadline)
		if s.sampler.Error() <= allowed() || late || len(f.members) >= maxMembers || s.solution.bytes() > familyMemory/j.sharers {
			s.finish()
			return s.solution, nil
		}
		if j.progress != nil {
			j.progress(math.Log(s.sampler.Error())/math.Log(s.tol), fmt.Sprintf("%d values of %s", len(f.members), f.axis.Name))
		}
	}
	return nil, err
}

func (s *sweep) takeMembers() {
	s.solution.family.knots, s.solution.family.members = s.sampler.Knots, s.sampler.Members
}

// finish adds the error of interpolation to that of the members.
func (s *sweep) finish() {
	solution, between := s.solution, s.sampler.Error()
	f, v, r := solution.family, &solution.verdict, &solution.report
	if v.Estimate <= between {
		v.Remedy = fmt.Sprintf("%s, or narrow the range of %s", adapt.LongerBudget, f.axis.Name)
	}
	if s.job.options.Tol == 0 && between > s.tol {
		r.Notes = append(r.Notes, fmt.Sprintf("between the values of %s that were solved for, the error may reach %.2g", f.axis.Name, between))
	}
	for _, scale := range s.scales {
		if between >= refine.Unknown {
			scale = math.NaN()
		}
		f.between = append(f.between, between*scale)
	}
	v.Estimate, v.HeldUntil, solution.order = min(v.Estimate+between, refine.Unknown), math.NaN(), f.members[0].order
	r.Detail = fmt.Sprintf("%d values of %s", len(f.members), f.axis.Name)
	if cells := solution.Cells(); len(cells) > 0 {
		r.Detail += fmt.Sprintf(", up to %d cells, %s", slices.Max(cells), describeOrder(solution.order))
	}
}

// miss returns how far interpolation is from a member that it has not seen: in the
// mean, and at the requested points.
func (s *sweep) miss(knot float64, member *Solution) (worst float64) {
	const checkPoints, fewestPerAxis = 14_000, 7
	s.takeMembers()
	f, q := s.solution.family, member.problem
	differences := func(points pde.Points) (differences, values [][]float64) {
		points = maps.Clone(points)
		points[f.axis.Name] = slices.Repeat([]float64{f.valueOf(knot)}, points.Len())
		differences, values = f.values(points), member.interpolate(points)
		for k := range differences {
			floats.Sub(differences[k], values[k])
		}
		return differences, values
	}
	points := q.Within(q.Grid(min(max(int(math.Pow(checkPoints, 1/float64(len(q.Axes())))), fewestPerAxis), 64)))
	onGrid, values := differences(points)
	for k, d := range onGrid {
		if member.isNoise(k) {
			continue
		}
		lo, hi := floats.Min(values[k]), floats.Max(values[k])
		if k >= len(q.Species) { // What is shown is judged against its magnitude.
			lo, hi = min(lo, 0), max(hi, 0)
		}
		scale := refine.Scale(lo, hi, s.tol) + run.Tiny
		s.scales[k] = max(s.scales[k], scale)
		floats.Scale(1/scale, d)
		for _, i := range member.initialPoints(points) {
			d[i] = 0
		}
		worst = max(worst, floats.Norm(d, 2)/math.Sqrt(float64(len(d))))
		if at := s.job.options.At; at.Len() > 0 {
			atPoints, _ := differences(member.onGrid(at))
			worst = max(worst, numeric.Largest(atPoints[k])/(refine.PointFactor*scale))
		}
	}
	return min(worst, refine.Unknown)
}

// parameterSurveys surveys the first few subexpressions that depend on a family's first parameter alone.
func parameterSurveys(p *pde.Problem) (surveys []*expr.Survey) {
	const most = 64
	type uses struct{ parameter, other bool }
	a, exprs := p.Family[0], model.Formulas(p.Species)
	for _, s := range p.Species {
		exprs = append(exprs, s.Initial)
	}
	for _, f := range p.Functionals {
		exprs = append(exprs, f.Formulas()...)
	}
	expr.Fold(func(e expr.Expr, args []uses) (u uses) {
		if e.Op() == expr.Variable {
			return uses{e.Symbol() == a.Symbol(), e.Symbol() != a.Symbol()}
		}
		for _, arg := range args {
			u = uses{u.parameter || arg.parameter, u.other || arg.other}
		}
		if u.parameter && !u.other && len(surveys) < most {
			surveys = append(surveys, expr.Enclose(e, a.Symbol()).Survey(expr.Box{expr.Between(a.Min, a.Max)}, model.SurveyEffort))
		}
		return u
	}, exprs...)
	return surveys
}

// solveAt solves members side by side, and adds their work and errors to the family's.
func (s *sweep) solveAt(knots []float64) ([]*Solution, error) {
	j, whole := s.job, s.solution
	j.progress, j.sharers = nil, j.sharers*memberSharers
	if j.options.Cells == 0 {
		j.options.Tol = max(memberShare*j.options.Tol, MinTol)
	}
	members, errs := make([]*Solution, len(knots)), make([]error, len(knots))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, knot := range knots {
		group.Go(func() error {
			j, name, value := j, whole.family.axis.Name, whole.family.valueOf(knot)
			j.deadline = time.Now().Add(max(time.Until(j.deadline)/mostTimeShare, j.options.Budget/leastBudgetShare))
			p, err := whole.problem.With(name, value)
			if err == nil {
				members[i], err = j.solveAny(p)
			}
			if err != nil {
				errs[i] = fmt.Errorf("at %s = %g: %w", name, value, err)
			}
			return err
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	r, v := &whole.report, &whole.verdict
	for _, m := range members {
		r.Steps, r.Seconds, whole.stages = r.Steps+m.report.Steps, r.Seconds+m.report.Seconds, whole.stages+m.stages
		r.Warning = cmp.Or(r.Warning, m.report.Warning)
		if m.verdict.Excess(s.tol) > v.Excess(s.tol) {
			v.Remedy = m.verdict.Remedy
		}
		v.Estimate, v.PointError = max(v.Estimate, m.verdict.Estimate), max(v.PointError, m.verdict.PointError)
	}
	return members, nil
}
