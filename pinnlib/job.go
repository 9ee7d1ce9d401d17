package pinnlib

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// A job is what every way of training shares.
type job struct {
	Options
	ctx      context.Context
	problem  *pde.Problem
	machine  train.Machine
	judge    *judge
	progress *display.Progress
	began    time.Time // of the whole solve
}

// A record follows one solution through training.
type record struct {
	began   time.Time
	steps   int
	history []Checkpoint
	notes   []string
}

func (r *record) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// checkpoint adds to the history, leaving out what has diverged.
func (r *record) checkpoint(loss, absoluteError float64) {
	if finite(loss) && finite(absoluteError) {
		r.history = append(r.history, Checkpoint{r.steps, time.Since(r.began).Seconds(), loss, absoluteError})
	}
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// conclude makes the pieces a Solution and, if there is a tolerance, judges it.
func (j *job) conclude(r *record, detail, advice string, pieces ...*piece) *Solution {
	s := &Solution{problem: j.problem, history: r.history, pieces: pieces, report: pde.Report{
		Method: "PINN", Detail: detail, Status: pde.Unchecked, Notes: append(r.notes, j.problem.Notes...),
		Steps: r.steps, Seconds: time.Since(r.began).Seconds(),
		Backend: backend.PublicName(j.machine.Label), Precision: fmt.Sprint("float", j.machine.DType.Bits()),
	}}
	if j.Tol == 0 {
		return s
	}
	difference, _ := j.judge.measure(s.Eval)
	report := &s.report
	report.Tolerance, report.ErrorEstimate = j.Tol, min(difference+j.judge.doubt, math.MaxFloat64)
	switch {
	case report.ErrorEstimate <= j.Tol:
		report.Status = pde.OK
		return s
	case j.judge.doubt > difference:
		advice = fmt.Sprintf("the finite-difference solution that judges it is itself good only to %.1e; raise the budget or the tolerance", j.judge.doubt)
	case j.ctx.Err() != nil:
		advice = "training was interrupted"
	}
	report.Status = pde.Inaccurate
	report.Message = fmt.Sprintf("the network's error is about %.1e, above the tolerance %g: %s", report.ErrorEstimate, j.Tol, advice)
	return s
}
