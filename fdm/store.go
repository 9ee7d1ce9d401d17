package fdm

import (
	"bytes"
	"encoding/gob"

	"github.com/rdlab-go/rdlab/fdm/internal/adapt"
	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/pde"
)

// stored is a Solution as the cache keeps it.
type stored struct {
	Report        pde.Report
	Verdict       adapt.Verdict
	Order, Stages int
	History       *grid.History
	Bounds        []run.Extent
	Knots         []float64
	Members       []stored
	Between       []float64
}

func (s *Solution) store() stored {
	d := stored{Report: s.report, Verdict: s.verdict, Order: s.order, Stages: s.stages, History: s.history, Bounds: s.bounds}
	if f := s.family; f != nil {
		d.Knots, d.Between = f.knots, f.between
		for _, m := range f.members {
			d.Members = append(d.Members, m.store())
		}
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
	return d.restore(p), nil
}

func (d stored) restore(p *pde.Problem) *Solution {
	s := &Solution{problem: p, report: d.Report, verdict: d.Verdict, order: d.Order, stages: d.Stages, history: d.History, bounds: d.Bounds}
	if len(p.Family) == 0 {
		s.history.Contains = p.Contains
		return s
	}
	rest := *p // A member is only interpolated, which needs just the axes.
	rest.Family = p.Family[1:]
	s.family = &family{axis: p.Family[0], knots: d.Knots, between: d.Between}
	for _, member := range d.Members {
		s.family.members = append(s.family.members, member.restore(&rest))
	}
	return s
}
