package fdm

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/pde"
)

// maxMembers limits the values of one parameter at which a family is solved.
const maxMembers = 513

// scale returns the functions to and from the scale on which a parameter is
// interpolated: its logarithm, if it is positive and spans a decade.
func scale(a pde.Axis) (to, from func(float64) float64) {
	if a.Min > 0 && a.Max >= 10*a.Min {
		return math.Log, math.Exp
	}
	same := func(v float64) float64 { return v }
	return same, same
}

// sweep solves a family at values of its first parameter. It halves each gap
// between them until the member in the middle is what the others predicted.
func (j job) sweep(p *pde.Problem) (*Solution, error) {
	a, progress := p.Family[0], j.progress
	to, from := scale(a)
	tol := cmp.Or(j.Options.Tol, 1e-4) // for the interpolation, even if the grid is fixed
	s := &Solution{problem: p}
	j.progress, j.memory = nil, j.memory/8
	if j.Options.Cells == 0 {
		j.Options.Tol = max(tol/3, MinTol)
	}
	deadline := j.deadline
	member := func(knot float64) (*Solution, error) {
		value := min(max(from(knot), a.Min), a.Max)
		q, err := p.With(a.Name, value)
		if err != nil {
			return nil, err
		}
		j.deadline = time.Now().Add(time.Until(deadline) / 4) // so that a hard member leaves time for others
		m, err := j.solution(q)
		if err != nil {
			return nil, fmt.Errorf("at %s = %g: %w", a.Name, value, err)
		}
		r := &s.report
		r.Steps, r.Seconds, s.stages = r.Steps+m.report.Steps, r.Seconds+m.report.Seconds, s.stages+m.stages
		if m.report.ErrorEstimate > r.ErrorEstimate {
			r.ErrorEstimate, r.Message = m.report.ErrorEstimate, m.report.Message
		}
		return m, nil
	}
	insert := func(knot float64, m *Solution) {
		i, _ := slices.BinarySearch(s.knots, knot)
		s.knots, s.members = slices.Insert(s.knots, i, knot), slices.Insert(s.members, i, m)
	}
	// A gap has the error that was seen when its parent was halved.
	type gap struct{ lo, hi, err float64 }
	var gaps []gap
	knots := pde.Linspace(to(a.Min), to(a.Max), 5)
	for i, knot := range knots {
		m, err := member(knot)
		if err != nil {
			return nil, err
		}
		if insert(knot, m); i > 0 {
			gaps = append(gaps, gap{knots[i-1], knot, unknownError})
		}
	}
	points := s.members[0].problem.Grid([]int{48, 20, 10, 7}[min(len(p.Axes())-3, 3)])
	for {
		// The widest of the doubtful gaps comes first, which keeps the spacing even.
		slices.SortStableFunc(gaps, func(g, h gap) int {
			return cmp.Or(cmp.Compare(truth(h.err > tol/2), truth(g.err > tol/2)), cmp.Compare(float32(h.hi-h.lo), float32(g.hi-g.lo)))
		})
		g := gaps[0]
		late := j.Options.Cells == 0 && time.Now().After(deadline)
		if g.err <= max(tol/2, s.report.ErrorEstimate) || len(s.members) == maxMembers || late || s.bytes() > 16*j.memory {
			break
		}
		progress.Update(math.Log(max(g.err, tol))/math.Log(tol), fmt.Sprintf("%d values of %s", len(s.members), a.Name))
		middle := (g.lo + g.hi) / 2
		m, err := member(middle)
		if err != nil {
			return nil, err
		}
		points[a.Name] = slices.Repeat([]float64{from(middle)}, points.Len())
		miss := mismatch(s.interpolate(points), m.interpolate(points), points[pde.T.Name])
		insert(middle, m)
		// Halving a gap gains 2^8 once the errors fall that fast, and 2 at a kink.
		if miss < g.err/30 && g.err < 0.01 {
			miss /= 8
		}
		gaps = append(gaps[1:], gap{g.lo, middle, miss}, gap{middle, g.hi, miss})
	}
	r := &s.report
	between := slices.MaxFunc(gaps, func(g, h gap) int { return cmp.Compare(g.err, h.err) }).err
	if r.ErrorEstimate <= j.Options.Tol {
		r.Message = fmt.Sprintf("allow a longer budget or a larger tolerance, or narrow the range of %s", a.Name)
	}
	if j.Options.Tol == 0 && between > tol {
		r.Notes = append(r.Notes, fmt.Sprintf("between the values of %s that were solved for, the error may reach %.2g", a.Name, between))
	}
	r.ErrorEstimate = min(r.ErrorEstimate+between, unknownError)
	r.Detail = fmt.Sprintf("%d values of %s, up to %d cells, order %d", len(s.members), a.Name, slices.Max(s.Cells()), s.Order())
	return s, nil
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
		for k, part := range member.interpolate(subset(points, numbers[m])) {
			for i, v := range part {
				values[k][numbers[m][i]] += shares[m][i] * v
			}
		}
	}
}
