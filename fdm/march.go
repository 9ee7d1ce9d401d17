package fdm

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
)

// A plan is one run: a grid, and a way to step on it.
type plan struct {
	cells         [2]int
	order         int
	scheme        Scheme
	dt            float64 // of a fixed step
	tol           float64 // of an adaptive step
	detail        float64 // the largest error of interpolation in time
	averaged      bool    // jumps in the data are averaged, not sampled
	gentle        bool    // the first instants are computed at order 2
	linear        bool    // the result is interpolated by straight lines
	memory        int     // bytes for the history
	times         []float64
	sizes         []float64 // expected of the species that start at zero
	allowUnstable bool
	deadline      time.Time // or zero
	progress      func(fraction float64)
}

// errLate ends a run that has passed its deadline.
var errLate = errors.New("out of time")

// A breakdown is a run that could not go on. A finer grid may cure it.
type breakdown struct {
	t float64
	error
}

// Unwrap adds [ErrDiverged], unless the input is at fault.
func (b breakdown) Unwrap() []error {
	if errors.Is(b.error, pde.ErrInput) {
		return []error{b.error}
	}
	return []error{b.error, ErrDiverged}
}

// A march carries a state through time.
type march struct {
	plan
	*system
	model    *model
	phase    *phase
	ctx      context.Context
	t        float64
	u        []float64
	record   *recorder
	start    []float64 // the largest magnitude of each species at the start
	peak     []float64 // and so far
	noise    []float64 // that rounding leaves in it, if it starts at zero
	floor    []float64 // under which its error counts as absolute rather than relative
	share    []float64 // the floor as a share of its largest magnitude now; 0 if it cannot grow
	radius   float64
	longest  float64               // step that follows the growth of values under the floor
	baseSize map[expr.Expr]float64 // the largest value of each of the bases
	steps    int
	drift    float64 // the sum of the errors of the steps
	polled   int     // the count of evaluations at the last look at the clock
}

// A result is a finished run.
type result struct {
	*history
	plan
	noise   []float64
	peak    []float64
	steps   int
	stages  int // evaluations of the right side
	seconds float64
	methods []string // the steppers used
	notes   []string
	drift   float64
	blur    float64 // the RMS error of interpolation in time
	coarse  bool    // the memory limit, not the tolerance, spaced the history
}

// run carries out a plan. A species that starts at zero has no scale for its
// error, so the run guesses one, and is repeated if that was far too large.
func (m *model) run(ctx context.Context, p plan) (*result, error) {
	if p.sizes == nil {
		p.sizes = slices.Repeat([]float64{1e-3}, len(m.Species))
	}
	for seconds := 0.0; ; {
		c, err := m.begin(p)
		if err != nil {
			return nil, err
		}
		r, err := c.run(ctx)
		if err != nil {
			return nil, err
		}
		seconds += r.seconds
		again := false
		for i, peak := range r.peak {
			again = again || p.dt == 0 && c.start[i] == 0 && peak > 100*r.noise[i] && peak < p.sizes[i]*startingShare
		}
		if r.seconds, p.sizes = seconds, r.peak; !again {
			return r, nil
		}
	}
}

// startingShare of its expected size is the scale of a species that starts at zero.
const startingShare = 0.01

// begin returns a march at the initial state.
func (m *model) begin(p plan) (*march, error) {
	c := &march{plan: p, model: m, phase: m.phases[0], t: m.Time.Min, baseSize: map[expr.Expr]float64{}}
	g := m.newGrid(c.cells, c.plan.order)
	n := len(m.Species)
	c.u, c.start, c.floor, c.share = make([]float64, n*g.size), make([]float64, n), make([]float64, n), make([]float64, n)
	for i, s := range m.Species {
		field := g.sample(s.Initial, -1)
		if c.averaged && c.phase.diffuses(i, 0) {
			if seams := m.seams(s.Initial); m.known.of(s.Initial)&onSwitch != 0 || seams != [2]bool{} {
				field = g.average(field, s.Initial, mean{width: g.order, face: -1, least: kinked, seams: seams})
			}
		}
		if at := slices.IndexFunc(field, func(v float64) bool { return !finite(v) }); at >= 0 {
			return nil, pde.InputErrorf("the initial state of %s is %v at %s; check for a division by zero", s.Name, field[at], g.place(at))
		}
		copy(g.field(c.u, i), field)
		c.start[i] = g.largest(field)
	}
	c.peak, c.noise = slices.Clone(c.start), make([]float64, n)
	c.system = newSystem(m.discretise(c.phase.laws, g, c.averaged))
	return c, nil
}

func (c *march) run(ctx context.Context) (*result, error) {
	m, g := c.model, c.grid
	c.ctx, c.record = ctx, newRecorder(g, c)
	r := &result{history: &c.record.history, plan: c.plan, peak: c.peak, noise: c.noise}
	if c.gentle {
		if err := c.startGently(r); err != nil {
			return nil, err
		}
	}
	systems := map[*laws]*system{c.phase.laws: c.system}
	for _, c.phase = range m.phases {
		if systems[c.phase.laws] == nil {
			if len(systems) > 4 {
				clear(systems)
			}
			systems[c.phase.laws] = newSystem(m.discretise(c.phase.laws, g, c.averaged))
		}
		c.system = systems[c.phase.laws]
		c.evaluations, c.polled = 0, 0
		began := time.Now()
		c.impose(c.t, c.u)
		c.record.restart()
		advance := c.adapt
		if c.dt > 0 {
			advance = c.stepEvenly
		}
		if err := advance(r); err != nil {
			return nil, err
		}
		r.seconds += time.Since(began).Seconds()
		r.stages += c.evaluations
	}
	r.drift = c.drift
	r.steps, r.coarse, r.blur = c.steps, c.record.coarse, math.Sqrt(c.record.squares/m.Time.Length())
	return r, nil
}

func (r *result) used(method string) {
	if !slices.Contains(r.methods, method) {
		r.methods = append(r.methods, method)
	}
}

// poll reports progress and looks for a reason to stop, about every 100 µs.
func (c *march) poll() error {
	if (c.evaluations-c.polled)*len(c.u) < 1<<16 {
		return nil
	}
	c.polled = c.evaluations
	if c.progress != nil {
		c.progress((c.t - c.model.Time.Min) / c.model.Time.Length())
	}
	if !c.deadline.IsZero() && time.Now().After(c.deadline) {
		return errLate
	}
	return c.ctx.Err()
}
