package pde

import (
	"context"
	"errors"
	"fmt"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// Sweep calls run on the problem with a parameter at each value in turn. run
// may return a solution, or anything measured from one. An inaccurate result is
// kept and its error returned at the end; any other error stops the sweep,
// which returns the results so far.
func Sweep[V any](ctx context.Context, p *Problem, name string, values []float64, run func(context.Context, *Problem) (V, error)) ([]V, error) {
	problems := make([]*Problem, len(values))
	for i, v := range values { // a bad value fails before any work is done
		q, err := p.With(name, v)
		if err != nil {
			return nil, err
		}
		problems[i] = q
	}
	progress := display.StartProgress(ctx, "Sweep over "+name)
	defer progress.Done()
	var results []V
	var inaccurate []error
	for i, q := range problems {
		if err := ctx.Err(); err != nil {
			return results, err
		}
		label := fmt.Sprintf("%s = %g", name, values[i])
		progress.Update(float64(i)/float64(len(values)), label)
		result, err := run(ctx, q)
		if errors.Is(err, ErrInaccurate) {
			inaccurate = append(inaccurate, fmt.Errorf("%s: %w", label, err))
		} else if err != nil {
			return results, fmt.Errorf("%s: %w", label, err)
		}
		results = append(results, result)
	}
	return results, errors.Join(inaccurate...)
}

// MustSweep is [Sweep] for notebooks.
func MustSweep[V any](p *Problem, name string, values []float64, run func(*Problem) V) []V {
	ctx, stop := display.Interruptible()
	defer stop()
	return Must(Sweep(ctx, p, name, values, func(_ context.Context, q *Problem) (V, error) { return run(q), nil }))
}
