package stencil

import (
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/fdm/internal/model"
)

const (
	// monotoneShare is the most of the first phase that is computed at order 2.
	monotoneShare = 1.0 / 50
	// monotoneValues is how many times more nodes make up for that order.
	monotoneValues = 8
	// monotoneLoosening multiplies the tolerance of those steps, whose error is soon damped.
	monotoneLoosening = 10
)

// startMonotonically computes the first instants at order 2, which does not
// overshoot, on a finer grid. It moves s on to when any jump is two cells wide.
func (s *simulation) startMonotonically() error {
	m, first, duration := s.solver.model, *s.phase, 0.0
	for i := range s.problem.Species {
		for k, a := range s.grid.Axes {
			if _, d := m.Initially(first.Laws.Coupling[i][i].Diffusion(k)); d > 0 {
				duration = max(duration, 2*a.H*a.H/d)
			}
		}
	}
	first.To = first.From + min(duration, monotoneShare*(first.To-first.From))
	if first.To == first.From {
		return nil
	}
	finer := 1
	if s.plan.Averaged {
		finer = int(math.Pow(monotoneValues+0.5, 1/float64(len(s.grid.Axes))))
	}
	p := s.plan.Refined(float64(finer))
	p.Order, p.MonotoneStart, p.Detail = 2, false, math.Sqrt(p.Detail)
	p.Tol, p.Memory = min(monotoneLoosening*p.Tol, max(p.Tol, 1e-3)), p.Memory/monotoneValues
	fine, err := New(m, p).begin(s.ctx, p, []*model.Phase{&first})
	if err != nil {
		return err
	}
	early, err := fine.run()
	if err != nil {
		return err
	}
	it := &s.integration
	for n, state := range early.States {
		grid.Each(grid.Node{}, s.grid.Last(), func(node grid.Node) {
			at, from := s.grid.Offset(node), early.Grid.Offset(grid.Node{finer * node[0], finer * node[1], finer * node[2]})
			for i := range s.outputs.species {
				s.grid.Field(it.U, i)[at] = early.Grid.Field(state, i)[from]
			}
		})
		s.recorder.Keep(early.Times[n], s.outputs.of(s.system.system, early.Times[n]-first.From, it.U))
		s.accuracy.inspect(it.U)
	}
	it.T, it.Steps, it.LocalError = first.To-first.From, early.Steps, early.StepError/s.plan.Tol
	s.result.Seconds = early.Seconds
	return s.makeConsistent()
}
