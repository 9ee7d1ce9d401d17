package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/rdlab-go/rdlab/fdm"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib"
)

// solveBatch solves and scores runs that differ only in their seed. An error
// means that there is nothing to record: bad input, a failed backend or an interruption.
func solveBatch(ctx context.Context, runs []Run, backend string, cores int, judges *judges) ([]Record, error) {
	p, err := pde.Parse(runs[0].Problem)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	solutions, verdicts, err := solveSeeds(ctx, p, runs, backend, cores)
	if err != nil {
		return nil, err
	}
	finished := time.Now()
	records := make([]Record, len(runs))
	for i, run := range runs {
		r := &records[i]
		*r = Record{Run: run, Seconds: finished.Sub(began).Seconds(), Batch: len(runs), Finished: finished.UTC()}
		switch verdict := verdicts[i]; {
		case errors.Is(verdict, pinnlib.ErrDiverged), errors.Is(verdict, fdm.ErrDiverged):
			r.Status, r.Message = Diverged, verdict.Error()
		case verdict != nil && !errors.Is(verdict, pde.ErrInaccurate):
			return nil, verdict
		default:
			judge, err := judges.of(ctx, p)
			if err == nil {
				err = judge.describe(r, solutions[i])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return records, ctx.Err()
}

func solveSeeds(ctx context.Context, p *pde.Problem, runs []Run, backend string, cores int) (solutions []pde.Solution, verdicts []error, err error) {
	if runs[0].FDM != nil {
		solution, verdict := fdm.Solve(ctx, p, *runs[0].FDM)
		return []pde.Solution{solution}, []error{verdict}, nil
	}
	options := *runs[0].PINN
	options.Backend, options.Workers = backend, cores
	var seeds []int64
	for _, r := range runs {
		seeds = append(seeds, r.Seed)
	}
	outcomes, err := pinnlib.SolveSeeds(ctx, p, options, seeds)
	for _, o := range outcomes {
		solutions, verdicts = append(solutions, o.Solution), append(verdicts, o.Err)
	}
	return solutions, verdicts, err
}

// A judge holds a reference solution's values at the points that are scored.
type judge struct {
	points pde.Points
	want   [][]float64
	doubt  float64 // the reference's own absolute error
}

// judges remembers the judge of the latest problem, which neighbouring runs share.
type judges struct {
	mu      sync.Mutex
	problem string
	judge   func() (*judge, error)
}

func (j *judges) of(ctx context.Context, p *pde.Problem) (*judge, error) {
	j.mu.Lock()
	if text := p.String(); text != j.problem {
		j.problem, j.judge = text, sync.OnceValues(func() (*judge, error) { return newJudge(ctx, p) })
	}
	get := j.judge
	j.mu.Unlock()
	return get()
}

func newJudge(ctx context.Context, p *pde.Problem) (*judge, error) {
	reference := pde.Exact(p)
	if !p.HasExact() {
		solution, err := fdm.Solve(ctx, p.WithoutDefaults(), fdm.Options{Tol: 1e-9})
		if err != nil && !errors.Is(err, pde.ErrInaccurate) {
			return nil, fmt.Errorf("the reference solution: %w", err)
		}
		reference = solution
	}
	j := &judge{points: scoringPoints(p)}
	j.want = reference.Eval(j.points)
	for _, values := range j.want {
		j.doubt = max(j.doubt, reference.Report().ErrorEstimate*floats.Norm(values, math.Inf(1)))
	}
	return j, nil
}

// scoringPoints returns a uniform grid or, for a family, one fixed Latin hypercube.
func scoringPoints(p *pde.Problem) pde.Points {
	if len(p.Family) == 0 {
		return p.ScoringGrid()
	}
	points := pde.Points{}
	for k, column := range pinnlib.LatinHypercube.Sample(rand.New(rand.NewPCG(1, 1)), len(p.Axes()), 10_000) {
		axis := p.Axes()[k]
		floats.Scale(axis.Length(), column)
		floats.AddConst(axis.Min, column)
		points[axis.Name] = column
	}
	return points
}

// describe fills in the record from a solution.
func (j *judge) describe(r *Record, solution pde.Solution) (err error) {
	report, distance := solution.Report(), 0.0
	for s, got := range solution.Eval(j.points) {
		distance = math.Hypot(distance, floats.Distance(got, j.want[s], 2))
	}
	r.Steps, r.Precision = report.Steps, report.Precision
	if math.IsNaN(distance) || math.IsInf(distance, 0) {
		r.Status, r.Message = Diverged, "the solution is not finite"
		return nil
	}
	r.Status, r.Message = report.Status, report.Message
	r.Error = distance / math.Sqrt(float64(j.points.Len()*len(j.want)))
	if r.Error < 3*j.doubt {
		r.Doubt = j.doubt
	}
	if network, ok := solution.(*pinnlib.Solution); ok {
		r.History = network.History()
		r.Network, err = network.MarshalBinary()
	}
	return err
}
