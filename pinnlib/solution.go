package pinnlib

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A Solution is a trained network, or a sequence of them over windows of time.
// It implements [pde.Solution].
type Solution struct {
	problem *pde.Problem
	report  pde.Report
	history []Checkpoint
	pieces  []*piece
	adam    *train.AdamState // if training ended in Adam, what it needs to go on
}

// A Checkpoint records how training stood at one step.
type Checkpoint struct {
	Step    int
	Seconds float64
	Loss    float64
	// Error is the absolute RMS error on about 1000 fixed points, against the
	// exact solution or else a finite-difference one. [Learn] leaves it 0.
	Error float64
}

// A piece is a network with its weights, and the window that it serves.
type piece struct {
	Network Network
	Window  pde.Axis
	Weights []float64

	values, defects func() *train.Evaluator
}

// piece returns the model with the given weights. Pieces of one model share its evaluators.
func (m *model) piece(theta []float64) *piece {
	if m.values == nil {
		evaluator := func(formula func(pde.Species) expr.Expr) func() *train.Evaluator {
			return sync.OnceValue(func() *train.Evaluator {
				var formulas []expr.Expr
				for _, s := range m.problem.Species {
					formulas = append(formulas, m.inOutputs(formula(s)))
				}
				return train.NewEvaluator(m.net, formulas, nil)
			})
		}
		m.values = evaluator(func(s pde.Species) expr.Expr { return expr.Var(s.Symbol()) })
		m.defects = evaluator(defect)
	}
	return &piece{m.Network, m.window, theta, m.values, m.defects}
}

func (p *piece) eval(points pde.Points) [][]float64 { return p.values().Eval(p.Weights, points) }

// Problem returns what was solved.
func (s *Solution) Problem() *pde.Problem { return s.problem }

// Report says how the solution was made and how far to trust it.
func (s *Solution) Report() pde.Report { return s.report }

// Eval returns the values at the points, one slice for each species. Outside
// the domain the network extrapolates, and its error estimate says nothing.
func (s *Solution) Eval(points pde.Points) [][]float64 { return s.piecewise(points, (*piece).eval) }

// Residual returns u_t minus the right side at the points, unweighted, for each species.
func (s *Solution) Residual(points pde.Points) [][]float64 {
	return s.piecewise(points, func(p *piece, points pde.Points) [][]float64 { return p.defects().Eval(p.Weights, points) })
}

// piecewise sends each point to the piece whose window holds it.
func (s *Solution) piecewise(points pde.Points, eval func(*piece, pde.Points) [][]float64) [][]float64 {
	if len(s.pieces) == 1 {
		return eval(s.pieces[0], points)
	}
	members := make([][]int, len(s.pieces))
	for i, t := range points.Column(expr.T) {
		k := 0
		for k < len(s.pieces)-1 && t > s.pieces[k].Window.Max {
			k++
		}
		members[k] = append(members[k], i)
	}
	values := make([][]float64, len(s.problem.Species))
	for species := range values {
		values[species] = make([]float64, points.Len())
	}
	for k, indices := range members {
		for species, column := range eval(s.pieces[k], points.Pick(indices)) {
			for j, i := range indices {
				values[species][i] = column[j]
			}
		}
	}
	return values
}

// History returns the checkpoints of training, in order.
func (s *Solution) History() []Checkpoint { return slices.Clone(s.history) }

// LossHistory returns the training loss against the step, as charts want it.
func (s *Solution) LossHistory() (steps, loss []float64) {
	for _, c := range s.history {
		steps, loss = append(steps, float64(c.Step)), append(loss, c.Loss)
	}
	return steps, loss
}

// Network returns the trained network's design; with time windows, the last one's.
func (s *Solution) Network() Network { return s.pieces[len(s.pieces)-1].Network }

// Weights returns that network's weights: each layer's matrix, row by row, and
// its biases; and at the end those of the wave layer.
func (s *Solution) Weights() []float64 { return slices.Clone(s.pieces[len(s.pieces)-1].Weights) }

// String describes the solution in one line.
func (s *Solution) String() string {
	r := s.report
	if r.Status == pde.Unchecked {
		return fmt.Sprintf("PINN (%s): unchecked", r.Detail)
	}
	return fmt.Sprintf("PINN (%s): %s, error about %.1e", r.Detail, r.Status, r.ErrorEstimate)
}
