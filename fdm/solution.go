package fdm

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A Solution is a finite-difference result. It interpolates between nodes and
// between stored times, at no less than the order of the scheme.
type Solution struct {
	problem *pde.Problem
	report  pde.Report
	stages  int
	history *history
	// A family has members instead, at sorted values of its first parameter.
	members []*Solution
	knots   []float64 // those values, on the scale that they are interpolated in
}

var _ pde.Solution = (*Solution)(nil)

// Problem returns what was solved.
func (s *Solution) Problem() *pde.Problem { return s.problem }

// Report says how the solution was made and how far to trust it.
func (s *Solution) Report() pde.Report { return s.report }

// String summarises the report.
func (s *Solution) String() string {
	r := s.report
	text := fmt.Sprintf("FDM (%s): %s", r.Detail, r.Status)
	if r.Status != pde.Unchecked {
		text += fmt.Sprintf(", error about %.2g", r.ErrorEstimate)
	}
	return text
}

// Cells returns the number of intervals on each space axis; for a family, the
// most that any member has.
func (s *Solution) Cells() []int {
	cells := make([]int, len(s.problem.Space))
	for k := range cells {
		if s.history != nil {
			cells[k] = s.history.axes[k].cells
		}
		for _, m := range s.members {
			cells[k] = max(cells[k], m.Cells()[k])
		}
	}
	return cells
}

// Order returns the order of the stencils.
func (s *Solution) Order() int {
	if s.history == nil {
		return s.members[0].Order()
	}
	return s.history.order
}

// Stages returns how often the last run evaluated the right side on the whole grid.
func (s *Solution) Stages() int { return s.stages }

// Eval returns the values at the points, one slice for each species. At the
// initial time they are the stated initial state. A point outside the domain
// takes the nearest value inside it, or wraps round a periodic axis.
func (s *Solution) Eval(points pde.Points) [][]float64 {
	p := s.problem
	for _, a := range p.Axes() {
		if len(points[a.Name]) != points.Len() {
			panic(fmt.Sprintf("fdm: Eval has %d values of %s for %d of t", len(points[a.Name]), a.Name, points.Len()))
		}
	}
	values := s.interpolate(points)
	var initial []int
	for i, t := range points[expr.T.Name] {
		if t <= p.Time.Min {
			initial = append(initial, i)
		}
	}
	if len(initial) == 0 {
		return values
	}
	start := points.Pick(initial)
	for _, a := range p.Space {
		for i, x := range start[a.Name] {
			if a.Periodic && (x < a.Min || x > a.Max) {
				x -= a.Length() * math.Floor((x-a.Min)/a.Length())
			}
			start[a.Name][i] = min(max(x, a.Min), a.Max)
		}
	}
	for k, species := range p.Species {
		for i, v := range species.Initial.Eval(len(initial), start.Column) {
			values[k][initial[i]] = v
		}
	}
	return values
}

func (s *Solution) interpolate(points pde.Points) [][]float64 {
	values := make([][]float64, len(s.problem.Species))
	for k := range values {
		values[k] = make([]float64, points.Len())
	}
	if s.history == nil {
		s.evalFamily(values, points)
		return values
	}
	const share = 1 << 16 // points in one core's turn
	var turns sync.WaitGroup
	for from := 0; from < points.Len(); from += share {
		to := min(from+share, points.Len())
		part, out := pde.Points{}, slices.Clone(values)
		for _, a := range append([]pde.Axis{s.problem.Time}, s.problem.Space...) {
			part[a.Name] = points[a.Name][from:to]
		}
		for k := range out {
			out[k] = out[k][from:to]
		}
		if to == points.Len() {
			s.history.eval(out, part)
		} else {
			turns.Go(func() { s.history.eval(out, part) })
		}
	}
	turns.Wait()
	return values
}

// stored is a Solution as the cache keeps it.
type stored struct {
	Report                      pde.Report
	Cells                       [2]int
	Order, Ghost, Width, Stages int
	Stamps, Knots               []float64
	Frames                      [][]byte
	Members                     []stored
}

func (s *Solution) store() stored {
	d := stored{Report: s.report, Stages: s.stages, Knots: s.knots}
	if h := s.history; h != nil {
		copy(d.Cells[:], s.Cells())
		d.Order, d.Ghost, d.Width, d.Stamps = h.order, h.axes[0].ghost, h.width, h.stamps
		for _, frame := range h.frames {
			data, _ := binary.Append(nil, binary.LittleEndian, frame) // cannot fail for a []float64
			d.Frames = append(d.Frames, data)
		}
	}
	for _, m := range s.members {
		d.Members = append(d.Members, m.store())
	}
	return d
}

func (s *Solution) encode() ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(s.store())
	return buffer.Bytes(), err
}

func decode(p *pde.Problem, data []byte) (*Solution, error) {
	var d stored
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&d); err != nil {
		return nil, err
	}
	return d.restore(p)
}

func (d stored) restore(p *pde.Problem) (*Solution, error) {
	s := &Solution{problem: p, report: d.Report, stages: d.Stages, knots: d.Knots}
	if len(p.Family) == 0 {
		s.history = &history{grid: newGrid(p.Space, d.Cells, d.Order, d.Ghost), species: len(p.Species), width: d.Width, stamps: d.Stamps}
		for _, data := range d.Frames {
			frame := make([]float64, len(p.Species)*s.history.size)
			if _, err := binary.Decode(data, binary.LittleEndian, frame); err != nil {
				return nil, err
			}
			s.history.frames = append(s.history.frames, frame)
		}
		return s, nil
	}
	rest := *p // a member is only interpolated, which needs just the axes
	rest.Family = slices.Clone(p.Family[1:])
	for _, member := range d.Members {
		m, err := member.restore(&rest)
		if err != nil {
			return nil, err
		}
		s.members = append(s.members, m)
	}
	return s, nil
}
