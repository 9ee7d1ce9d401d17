// Package pinnlib solves reaction-diffusion problems with physics-informed
// neural networks, built as GoMLX graphs.
//
// With no options, [Solve] chooses and grows a network, trains it by
// Gauss-Newton, and stops when it agrees with an independent solution. A small
// loss alone proves nothing: a network can satisfy the equation at all of its
// points and put the front in the wrong place. A [Recipe] instead fixes every choice, as
// [FisherPaper] and [FHNPaper] do.
package pinnlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gomlx/compute/dtypes"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/cache"
	"github.com/rdlab-go/rdlab/kernel/display"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// Options adjust a solve. The zero value works.
type Options struct {
	// Tol bounds the RMS error, relative to each species' largest magnitude. The
	// default is the problem's, or else 1e-5. A recipe is checked only if Tol is set.
	Tol float64 `json:",omitzero"`
	// Budget bounds the time, check included; default one minute. It does not apply to a recipe.
	Budget time.Duration `json:",omitzero"`
	Seed   int64         `json:",omitzero"`
	// Recipe replaces the solver's own choices.
	Recipe *Recipe `json:",omitzero"`

	// These four hold the solver to one choice, or change the recipe.
	Hidden []int    `json:",omitzero"` // the width of each hidden layer
	Wave   bool     `json:",omitzero"` // use a wave layer
	Lambda *float64 `json:",omitzero"` // the reaction weighting; see Loss
	// Steps is the most Gauss-Newton iterations. With a recipe, it is exactly
	// that many steps of the first stage, and nothing after.
	Steps int `json:",omitzero"`

	// From resumes training from a solution, instead of from random weights.
	From *Solution `json:"-"`
	// Backend is "go", "xla:cpu", "xla:cuda", "xla:/path/to/plugin.so" or "cuda".
	// The default is GOMLX_BACKEND, or else "go".
	Backend string `json:",omitzero"`
	// Workers is the most cores to use; default all. It does not change the result.
	Workers int `json:"-"`
}

// ErrDiverged marks training that left the finite numbers.
var ErrDiverged = errors.New("training diverged")

// Solve trains a network for p. If the tolerance is not met, it returns the best
// network along with an error that matches [pde.ErrInaccurate]. If ctx ends, it
// returns the best network so far, if any, along with the context's error.
func Solve(ctx context.Context, p *pde.Problem, options Options) (*Solution, error) {
	var interrupted *Solution
	solution, err := cache.Solve(ctx, options.cacheKey(p), func() (*Solution, error) {
		outcomes, err := solveSeeds(ctx, p, options, []int64{options.Seed})
		if err != nil {
			return nil, err
		}
		interrupted = outcomes[0].Solution
		return interrupted, cmp.Or(outcomes[0].Err, ctx.Err())
	}, (*Solution).MarshalBinary, Decode)
	if err != nil {
		return interrupted, err
	}
	return solution, solution.report.Err()
}

// MustSolve is Solve for notebooks: a failure ends the cell with one message,
// and an inaccurate result comes back with a warning.
func MustSolve(p *pde.Problem, options ...Options) *Solution {
	ctx, stop := display.Interruptible()
	defer stop()
	if len(options) > 1 {
		display.Fail(pde.InputErrorf("MustSolve takes one Options, not %d", len(options)))
	}
	solution, err := Solve(ctx, p, append(options, Options{})[0])
	if solution != nil && ctx.Err() != nil {
		display.Warn("Training was interrupted; this is the best network so far. " + solution.report.Message)
		return solution
	}
	return pde.Must(solution, err)
}

// An Outcome is what [Solve] would return for one seed.
type Outcome struct {
	Solution *Solution
	Err      error
}

// SolveSeeds is Solve for several seeds. A recipe's Adam stages train them all
// in one graph, which is what keeps a GPU busy; each solution then reports the
// time of the whole batch. The error is for what stops every seed.
func SolveSeeds(ctx context.Context, p *pde.Problem, options Options, seeds []int64) ([]Outcome, error) {
	outcomes, err := solveSeeds(ctx, p, options, seeds)
	for i, o := range outcomes {
		if o.Err == nil {
			outcomes[i].Err = cmp.Or(ctx.Err(), o.Solution.report.Err())
		}
	}
	return outcomes, err
}

func solveSeeds(ctx context.Context, p *pde.Problem, options Options, seeds []int64) (outcomes []Outcome, err error) {
	if len(seeds) == 0 {
		return nil, pde.InputErrorf("no seeds were given")
	}
	err = withJob(ctx, p, options, func(j *job) error {
		// A recipe that is not checked needs its judge only for the history.
		tol, budget := j.Tol, j.Budget/3
		if tol == 0 {
			tol, budget = 1e-5, 2*time.Second
		}
		if j.judge, err = newJudge(ctx, p, tol, budget); err != nil {
			return err
		}
		if j.Recipe != nil {
			outcomes, err = j.follow(seeds)
			return err
		}
		for _, seed := range seeds {
			solution, err := j.newSearch(seed).run()
			outcomes, j.began = append(outcomes, Outcome{solution, err}), time.Now()
		}
		return nil
	})
	return outcomes, err
}

// withJob checks the options, opens the backend, and turns its panics into errors.
func withJob(ctx context.Context, p *pde.Problem, options Options, do func(*job) error) (err error) {
	j := &job{ctx: ctx, problem: p, began: time.Now()}
	if j.Options, err = options.resolve(p); err != nil {
		return err
	}
	if j.machine.Device, err = backend.Open(j.Backend); err != nil {
		return err
	}
	defer j.machine.Release()
	j.machine = train.Machine{Device: j.machine.Device, DType: dtypes.Float64, Workers: cmp.Or(j.Workers, runtime.GOMAXPROCS(0))}
	// Jacobians are large, and come in smaller tiles than gradients do.
	if j.machine.Tile = 384; j.Recipe != nil {
		j.machine.Tile = 1024
		if j.Recipe.Float32 {
			j.machine.DType = dtypes.Float32
		}
	}
	if !j.machine.Compiled {
		warnWithoutSIMD()
	}
	j.progress = display.StartProgress(ctx, "Training")
	defer j.progress.Done()
	defer func() {
		cause := recover()
		failure, isError := cause.(error)
		if _, bug := cause.(runtime.Error); isError && !bug {
			err = fmt.Errorf("backend %s: %w", j.machine.Label, failure)
		} else if cause != nil {
			panic(cause)
		}
	}()
	return do(j)
}

var warnWithoutSIMD = sync.OnceFunc(func() {
	if !backend.HasSIMD() {
		display.Warn("This program was built without GOEXPERIMENT=simd, so networks train several times slower.")
	}
})

// resolve fills in defaults, and applies the overrides to a copy of the recipe.
func (o Options) resolve(p *pde.Problem) (Options, error) {
	if err := p.Ready(); err != nil {
		return o, err
	}
	if !usable(o.Tol) || o.Budget < 0 || o.Steps < 0 || o.Workers < 0 || o.Lambda != nil && !usable(*o.Lambda) {
		return o, pde.InputErrorf("the tolerance, budget, steps, workers and lambda must not be negative")
	}
	if from := o.From; from != nil && signature(from.problem) != signature(p) {
		return o, pde.InputErrorf("the loaded network is a function %s, but this problem needs %s", signature(from.problem), signature(p))
	}
	o.Budget = cmp.Or(o.Budget, time.Minute)
	if o.Recipe == nil {
		o.Tol = cmp.Or(o.Tol, p.Tol, 1e-5)
		if from := o.From; from != nil && !o.constrain(from.Network()).sameAs(from.Network()) {
			return o, pde.InputErrorf("the loaded network (%s) does not have the layers asked for", from.Network())
		}
		n := o.constrain(Network{Hidden: []int{1}})
		if err := n.validate(p); err != nil {
			return o, err
		}
		weights := newModel(p, n, p.Time, nil).net.Size()
		return o, fitsGaussNewton(weights, pointsPerWeight*weights)
	}
	r := *o.Recipe
	r.Network, o.Recipe = o.constrain(r.Network), &r
	if o.Lambda != nil {
		r.Loss.Lambda = *o.Lambda
	}
	if o.Steps > 0 && len(r.Stages) > 0 {
		r.Stages = slices.Clone(r.Stages[:1])
		r.Stages[0].Steps = o.Steps
	}
	return o, r.validate(p)
}

func (o Options) constrain(n Network) Network {
	if o.Hidden != nil {
		n.Hidden = o.Hidden
	}
	n.Wave = n.Wave || o.Wave
	return n
}

// signature names a problem's species and axes, as in "[u v] of [x t]".
func signature(p *pde.Problem) string {
	var species, axes []string
	for _, s := range p.Species {
		species = append(species, s.Name)
	}
	for _, a := range p.Axes() {
		if a.Periodic {
			a.Name += "(periodic)"
		}
		axes = append(axes, a.Name)
	}
	return fmt.Sprint(species, " of ", axes)
}
