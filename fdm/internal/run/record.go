package run

import (
	"math"

	"github.com/rdlab-go/rdlab/fdm/internal/grid"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/internal/vector"
	"github.com/rdlab-go/rdlab/pde"
)

const (
	// fewestStates are kept whatever the memory.
	fewestStates = 12
	// The most steps between two looks of a recorder. Fixed steps are short and cheap.
	adaptivePatience, fixedPatience = 5, 20
	// Tiny stands for zero in a denominator.
	Tiny = 1e-280
)

// NewRecorder returns a recorder for states on a grid, whose errors are relative to the
// present scale of each species.
func (p *Plan) NewRecorder(problem *pde.Problem, g *grid.Grid, scale func(species int) float64) *ode.Recorder {
	species := len(problem.Species) + len(problem.Shown)
	r := &ode.Recorder{
		Start: problem.Time.Min, End: problem.Time.Max, Tolerance: p.Detail,
		Capacity: max(p.Memory/(8*species*g.Size), fewestStates), Patience: adaptivePatience,
	}
	if p.Dt > 0 {
		r.Patience = fixedPatience
	}
	r.Measure = func(difference []float64) (largest, rms float64) {
		g.ClearGhosts(difference)
		for i := range species {
			field, size := g.Field(difference, i), scale(i)+Tiny
			largest = max(largest, vector.MaxAbs(field)/size)
			rms = max(rms, math.Sqrt(vector.RelativeSquares(field, field, size)/float64(g.Nodes())))
		}
		return largest, rms
	}
	return r
}
