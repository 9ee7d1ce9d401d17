package fdm

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"golang.org/x/sync/errgroup"
)

// maxMembers limits the values of one parameter at which a family is solved.
const maxMembers = 513

// scale returns the functions to and from the scale on which a parameter is
// interpolated: its logarithm, if it is positive and spans a decade.
func scale(a pde.Axis) (to, from func(float64) float64) {
	if a.Logarithmic() {
		return math.Log, math.Exp
	}
	same := func(v float64) float64 { return v }
	return same, same
}

// A sweep solves a family at values of its first parameter. It halves each gap
// between them until the member in the middle is what the others predicted.
type sweep struct {
	job
	*Solution
	axis pde.Axis
	gaps []gap
	// surveys are of the formulas in the parameter alone.
	surveys []*survey
}

// A gap lies between two members, with the error that interpolation may leave in it.
type gap struct{ lo, hi, err float64 }

func (j job) sweep(p *pde.Problem) (*Solution, error) {
	s := &sweep{job: j, Solution: &Solution{problem: p}, axis: p.Family[0], surveys: parameterSurveys(p)}
	to, _ := scale(s.axis)
	knots := pde.Linspace(to(s.axis.Min), to(s.axis.Max), 5)
	members, err := s.solveAt(knots)
	if err != nil {
		return nil, err
	}
	s.knots, s.members = knots, members
	for i, knot := range knots[1:] {
		s.gaps = append(s.gaps, gap{knots[i], knot, unknownError})
	}
	tol, r := cmp.Or(j.Options.Tol, 1e-4), &s.report // interpolation needs one, even on a fixed grid
	between := 0.0
	for {
		allowed := max(tol-r.ErrorEstimate, r.ErrorEstimate/2)
		if s.worst() <= allowed {
			if err := s.spotCheck(); err != nil {
				return nil, err
			}
		}
		between, allowed = s.worst(), max(tol-r.ErrorEstimate, r.ErrorEstimate/2)
		late := j.Options.Cells == 0 && time.Now().After(j.deadline)
		if between <= allowed || late || len(s.members) >= maxMembers || s.bytes() > 2*j.memory {
			break
		}
		j.progress.Update(math.Log(between)/math.Log(tol), fmt.Sprintf("%d values of %s", len(s.members), s.axis.Name))
		if err := s.halve(allowed); err != nil {
			return nil, err
		}
	}
	if r.ErrorEstimate <= between {
		r.Message = fmt.Sprintf("%s, or narrow the range of %s", longerBudget, s.axis.Name)
	}
	if j.Options.Tol == 0 && between > tol {
		r.Notes = append(r.Notes, fmt.Sprintf("between the values of %s that were solved for, the error may reach %.2g", s.axis.Name, between))
	}
	r.ErrorEstimate = min(r.ErrorEstimate+between, unknownError)
	r.Detail = fmt.Sprintf("%d values of %s, up to %d cells, order %d", len(s.members), s.axis.Name, slices.Max(s.Solution.Cells()), s.Solution.Order())
	return s.Solution, nil
}

// halve splits a few of the gaps whose error is not allowed: the widest first,
// which keeps the spacing even.
func (s *sweep) halve(allowed float64) error {
	slices.SortStableFunc(s.gaps, func(g, h gap) int {
		return cmp.Or(cmp.Compare(truth(h.err > allowed), truth(g.err > allowed)), cmp.Compare(float32(h.hi-h.lo), float32(g.hi-g.lo)))
	})
	var middles []float64
	for _, g := range s.gaps[:min(len(s.gaps), 8)] {
		if g.err > allowed && g.hi-g.lo > 0.9*(s.gaps[0].hi-s.gaps[0].lo) {
			middles = append(middles, (g.lo+g.hi)/2)
		}
	}
	members, err := s.solveAt(middles)
	if err != nil {
		return err
	}
	for i, m := range members {
		g, miss := s.gaps[i], s.miss(middles[i], m)
		// Halving a gap gains 2^8 once the errors are seen to fall fast, but 2 at a kink.
		if g.err < 0.1 && miss < g.err/16 {
			miss /= 8
		}
		s.gaps[i] = s.newGap(g.lo, middles[i], miss)
		s.gaps = append(s.gaps, s.newGap(middles[i], g.hi, miss))
	}
	for i, m := range members {
		at, _ := slices.BinarySearch(s.knots, middles[i])
		s.knots, s.members = slices.Insert(s.knots, at, middles[i]), slices.Insert(s.members, at, m)
	}
	return nil
}

// worst returns the largest error of a gap.
func (s *sweep) worst() float64 {
	return slices.MaxFunc(s.gaps, func(g, h gap) int { return cmp.Compare(g.err, h.err) }).err
}

// miss returns how far interpolation is from a member that it has not seen.
func (s *sweep) miss(knot float64, member *Solution) float64 {
	_, from := scale(s.axis)
	points := member.problem.Grid([]int{64, 24, 10, 7}[min(len(s.problem.Axes())-3, 3)])
	points[s.axis.Name] = slices.Repeat([]float64{from(knot)}, points.Len())
	return mismatch(s.interpolate(points), member.interpolate(points), points[expr.T.Name])
}

// spotCheck tests the widest gap off its middle, since evenly spaced members can
// agree through a period or a symmetry. Every gap that wide answers for the miss.
func (s *sweep) spotCheck() error {
	widest := slices.MaxFunc(s.gaps, func(g, h gap) int { return cmp.Compare(g.hi-g.lo, h.hi-h.lo) })
	width := widest.hi - widest.lo
	knot := widest.lo + width/math.Phi
	members, err := s.solveAt([]float64{knot})
	if err != nil {
		return err
	}
	miss := s.miss(knot, members[0])
	for i, g := range s.gaps {
		if g.hi-g.lo > 0.9*width {
			s.gaps[i].err = max(g.err, miss)
		}
	}
	return nil
}

// newGap returns a gap with the given error, unless a formula swings inside it.
// Then the members at its ends say nothing of those between.
func (s *sweep) newGap(lo, hi, err float64) gap {
	_, from := scale(s.axis)
	if slices.ContainsFunc(s.surveys, func(v *survey) bool { return v.swingsIn(from(lo), from(hi)) }) {
		err = unknownError
	}
	return gap{lo, hi, err}
}

// parameterSurveys surveys the first few subexpressions that depend on a family's
// first parameter alone. It takes the place of x in them.
func parameterSurveys(p *pde.Problem) (surveys []*survey) {
	const most = 64
	type uses struct{ parameter, other bool }
	a, exprs := p.Family[0], formulas(p.Species)
	for _, s := range p.Species {
		exprs = append(exprs, s.Initial)
	}
	expr.Fold(func(e expr.Expr, args []uses) (u uses) {
		if e.Op() == expr.Variable {
			return uses{e.Symbol() == a.Symbol(), e.Symbol() != a.Symbol()}
		}
		for _, arg := range args {
			u = uses{u.parameter || arg.parameter, u.other || arg.other}
		}
		if u.parameter && !u.other && len(surveys) < most {
			surveys = append(surveys, newSurvey(e, box{{lo: a.Min, hi: a.Max}}))
		}
		return u
	}, exprs...)
	return surveys
}

// solveAt solves members side by side, and adds their work and errors to the report.
func (s *sweep) solveAt(knots []float64) ([]*Solution, error) {
	j := s.job
	j.progress, j.memory = nil, j.memory/8
	if j.Options.Cells == 0 {
		j.Options.Tol = max(0.6*j.Options.Tol, MinTol)
	}
	_, from := scale(s.axis)
	members, errs := make([]*Solution, len(knots)), make([]error, len(knots))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, knot := range knots {
		group.Go(func() error {
			j, value := j, min(max(from(knot), s.axis.Min), s.axis.Max)
			// A hard member leaves time for the others, and a late one still has some.
			j.deadline = time.Now().Add(max(time.Until(j.deadline)/4, j.Budget/25))
			p, err := s.problem.With(s.axis.Name, value)
			if err == nil {
				members[i], err = j.solution(p)
			}
			if err != nil {
				errs[i] = fmt.Errorf("at %s = %g: %w", s.axis.Name, value, err)
			}
			return err
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(errs...)
	}
	r := &s.report
	for _, m := range members {
		r.Steps, r.Seconds, s.stages = r.Steps+m.report.Steps, r.Seconds+m.report.Seconds, s.stages+m.stages
		if m.report.ErrorEstimate > r.ErrorEstimate {
			r.ErrorEstimate, r.Message = m.report.ErrorEstimate, m.report.Message
		}
	}
	return members, nil
}

// bytes returns the memory that the stored states take.
func (s *Solution) bytes() (n int) {
	if h := s.history; h != nil {
		return 8 * len(h.frames) * len(h.frames[0])
	}
	for _, m := range s.members {
		n += m.bytes()
	}
	return n
}

// mismatch returns the RMS difference after the first time, relative to the
// largest magnitude wanted, for the worst species.
func mismatch(got, want [][]float64, times []float64) (worst float64) {
	for k := range got {
		sum, size := 0.0, 1e-280
		for _, v := range want[k] {
			size = max(size, math.Abs(v))
		}
		for i, v := range want[k] {
			if d := (got[k][i] - v) / size; times[i] > times[0] {
				sum += d * d
			}
		}
		worst = max(worst, math.Sqrt(sum/float64(len(times))))
	}
	return min(worst, unknownError)
}

// evalFamily adds each member's share of the values at the points.
func (s *Solution) evalFamily(values [][]float64, points pde.Points) {
	a := s.problem.Family[0]
	to, _ := scale(a)
	numbers, shares := make([][]int, len(s.members)), make([][]float64, len(s.members))
	var w selection
	column := points[a.Name]
	for i, v := range column {
		if i == 0 || v != column[i-1] {
			w = selectKnots(s.knots, to(min(max(v, a.Min), a.Max)))
		}
		for k, weight := range w.weight[:w.n] {
			if math.Abs(weight) < 1e-14 {
				continue
			}
			m := w.knot[k]
			numbers[m], shares[m] = append(numbers[m], i), append(shares[m], weight)
		}
	}
	for m, member := range s.members {
		if len(numbers[m]) == 0 {
			continue
		}
		for k, part := range member.interpolate(points.Pick(numbers[m])) {
			for i, v := range part {
				values[k][numbers[m][i]] += shares[m][i] * v
			}
		}
	}
}
