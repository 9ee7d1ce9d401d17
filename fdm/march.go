package fdm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/rdlab-go/rdlab/internal/vector"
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
	floor    []float64 // under which its error counts as absolute rather than relative
	share    []float64 // the floor as a share of its largest magnitude now; 0 if it cannot grow
	radius   float64
	longest  float64              // step that follows the growth of values under the floor
	baseSize map[pde.Expr]float64 // the largest value of each of the bases
	steps    int
	drift    float64 // the sum of the errors of the steps
	polled   int     // the count of evaluations at the last look at the clock
}

// A result is a finished run.
type result struct {
	*history
	plan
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
			again = again || p.dt == 0 && c.start[i] == 0 && peak > 0 && peak < p.sizes[i]*startingShare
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
	c := &march{plan: p, model: m, phase: m.phases[0], t: m.Time.Min, baseSize: map[pde.Expr]float64{}}
	g := m.newGrid(c.cells, c.plan.order)
	n := len(m.Species)
	c.u, c.start, c.floor, c.share = make([]float64, n*g.size), make([]float64, n), make([]float64, n), make([]float64, n)
	for i, s := range m.Species {
		field := g.sample(s.Initial, -1)
		if c.averaged && m.known.of(s.Initial)&onSwitch != 0 && m.phases[0].diffuses(i, 0) {
			field = g.average(s.Initial, mean{width: g.order, face: -1, least: kinked})
		}
		if at := slices.IndexFunc(field, func(v float64) bool { return !finite(v) }); at >= 0 {
			return nil, pde.InputErrorf("the initial state of %s is %v at %s; check for a division by zero", s.Name, field[at], g.place(at))
		}
		copy(g.field(c.u, i), field)
		c.start[i] = g.largest(field)
	}
	c.peak = slices.Clone(c.start)
	c.system = newSystem(m.discretise(c.phase.laws, g, c.averaged))
	return c, nil
}

func (c *march) run(ctx context.Context) (*result, error) {
	m, g := c.model, c.grid
	c.ctx, c.record = ctx, newRecorder(g, c)
	r := &result{history: &c.record.history, plan: c.plan, peak: c.peak}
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

// An adaptiveStepper takes one step that meets the tolerance, of at most
// longest, and not past stop.
type adaptiveStepper interface {
	step(longest, stop float64) error
}

// adapt crosses the phase with steps of the stepper's choosing.
func (c *march) adapt(r *result) error {
	if err := c.inspect(); err != nil {
		return err
	}
	var s adaptiveStepper
	choice := newChooser(c)
	// Shorter steps at tighter tolerances, so that no two runs share a blind spot.
	fewest := 16 * math.Pow(1e-3/min(c.tol, 1e-3), 1.0/8)
	longest := min(c.model.Time.Length(), 3*(c.phase.to-c.phase.from)) / fewest
	for n, next := 0, 1; c.t < c.phase.to; n++ {
		if s = choice.stepper(s); n == 0 || choice.since == 0 {
			r.used(choice.name())
		}
		stop := c.phase.to
		if i := sort.SearchFloat64s(c.times, c.t+c.shortest()); i < len(c.times) && c.times[i] < stop-c.shortest() {
			stop = c.times[i]
		}
		from := c.t
		if err := s.step(min(longest, c.longest, c.markLimit(4)), stop); err != nil {
			return err
		}
		c.steps++
		choice.took(c.t - from)
		c.weigh()
		c.record.offer(c.t-from, c.t == stop)
		if n >= next || c.t == c.phase.to {
			next = n + min(n, choice.inspectionInterval())
			if err := c.inspect(); err != nil {
				return err
			}
		}
		if err := c.poll(); err != nil {
			return err
		}
	}
	return nil
}

// markLimit returns the time until the n-th mark from now.
func (c *march) markLimit(n int) float64 {
	marks := c.phase.marks
	if i := sort.SearchFloat64s(marks, c.t) + n; i < len(marks) {
		return max(marks[i]-c.t, 100*c.shortest())
	}
	return math.Inf(1)
}

// shortest returns the step that rounding would swamp.
func (c *march) shortest() float64 { return 4e-15*math.Abs(c.t) + 1e-40*c.model.Time.Length() }

// land returns a step of at most h, and the time it ends, that leaves no sliver before stop.
func (c *march) land(h, stop float64) (_, end float64) {
	left := stop - c.t
	if h >= left*(1-1e-9) {
		return left, stop
	}
	h = min(h, left/2)
	return h, c.t + h
}

// inspect reads the gauges, and sets what depends on them.
func (c *march) inspect() error {
	readings := c.read(c.t, c.u)
	if err := c.checkState(readings, 0.02); err != nil {
		return err
	}
	c.radius, c.longest = readings[gaugeRadius].hi, math.Inf(1)
	for i := range c.species {
		if v, constant := c.gauges[gaugeGrowth+i].Number(); constant && v <= 0 {
			continue
		}
		// Where small values grow, as ahead of a pulled front, so do their errors.
		// They need relative accuracy down to the size that can still matter.
		c.share[i] = 0.1
		if readings[gaugeGrowth+i].hi > 0 {
			r := c.extremes(c.field(c.u, i))
			size, least := max(r.hi, -r.lo), 1e-6
			if min(r.hi, -r.lo) > 1e-3*size {
				least = 1e-3 // the small values are where the sign changes
			}
			growth := c.tailGrowth(i, c.u, [2]float64{1e-2 * size, 1e-6 * size})
			c.share[i] = min(0.1, max(least, math.Exp(-growth[0]*(c.model.Time.Max-c.t))))
			if least < 1e-3 && growth[1]*(c.model.Time.Max-c.t) > 3 {
				c.longest = min(c.longest, 3*math.Pow(c.tol, 1.0/6)/growth[1])
			}
		}
	}
	c.weigh()
	return nil
}

// checkState refuses a state that diffuses backward, by more than a share of
// the greatest diffusivity, or that takes a root of a negative number.
func (c *march) checkState(readings []reading, share float64) error {
	if least := readings[gaugeLeast]; least.lo < -share*readings[gaugeGreatest].hi-1e-300 && !c.allowUnstable {
		return breakdown{c.t, c.model.backward("", c.t, " at "+c.place(least.loAt))}
	}
	for i, base := range readings[gaugeGrowth+len(c.species):] {
		e := c.phase.bases[i]
		if c.baseSize[e] = max(c.baseSize[e], base.hi); base.lo < -1e-3*c.baseSize[e] && !c.allowUnstable {
			return breakdown{c.t, fmt.Errorf("by t = %.5g, at %s, the equations take a root or fractional power of a negative number (%.3g); use max(0, ...) or abs(...) if that is meant",
				c.t, c.place(base.loAt), base.lo)}
		}
	}
	return nil
}

// weigh updates the sizes against which errors are measured.
func (c *march) weigh() {
	for i := range c.species {
		now := c.largest(c.field(c.u, i))
		c.peak[i] = max(c.peak[i], now)
		size := c.scale(i)
		now = max(now, size-c.peak[i])
		c.floor[i] = 0.3 * size
		if c.share[i] > 0 {
			c.floor[i] = max(c.share[i]*now, size*min(0.3, 1e-15/c.tol))
		}
		c.floor[i] += 1e-280
	}
}

// scale returns the largest magnitude of species i so far, or a share of what is
// expected if it started at zero.
func (c *march) scale(i int) float64 {
	if c.start[i] == 0 {
		return max(c.peak[i], startingShare*c.sizes[i])
	}
	return c.peak[i]
}

// norm returns the size of the error e in units of the tolerance: the root mean
// square, for the worst species.
func (c *march) norm(e, u []float64) (worst float64) {
	for i, floor := range c.floor {
		worst = max(worst, vector.RelativeSquares(c.field(e, i), c.field(u, i), floor))
	}
	if worst != worst {
		return math.Inf(1)
	}
	return math.Sqrt(worst/float64(c.nodes())) / c.tol
}

// stuck explains why no step can be taken from the current state.
func (c *march) stuck() error {
	species, at, growth := 0, c.first, 0.0
	for i := range c.species {
		r, before := c.extremes(c.field(c.u, i)), c.record.early(i)
		if g := max(r.hi, -r.lo) / before; g > growth {
			if species, growth, at = i, g, r.hiAt; -r.lo > r.hi {
				at = r.loAt
			}
		}
	}
	blowUp := func() error {
		return breakdown{c.t, fmt.Errorf("the solution blows up at t = %.5g, near %s, where %s has reached %.3g; end t before then, or check the signs of the reaction terms",
			c.t, c.place(at), c.species[species].name, c.field(c.u, species)[at])}
	}
	if err := c.checkState(c.read(c.t, c.u), 1e-9); err != nil {
		return err
	}
	if growth > 1e3 {
		return blowUp()
	}
	f, fastest := c.newState(), 0.0
	c.rate(f, min(c.t+8*c.shortest(), c.phase.to), c.u)
	for i, v := range f {
		if !finite(v) {
			return breakdown{c.t, fmt.Errorf("the equation of %s has no finite value at t = %.5g, %s; check for a division by zero, or a root or logarithm of a negative number",
				c.species[i/c.size].name, c.t, c.place(i%c.size))}
		}
		if v = math.Abs(v) / c.floor[i/c.size]; v > fastest {
			fastest, species, at = v, i/c.size, i%c.size
		}
	}
	if math.Abs(f[species*c.size+at])*c.model.Time.Length() > 1e6*c.peak[species] && f[species*c.size+at]*c.field(c.u, species)[at] > 0 {
		return blowUp()
	}
	return breakdown{c.t, fmt.Errorf("the time step vanishes at t = %.5g: %s changes too abruptly near %s; the solution may blow up there, or a term may be singular or flip back and forth",
		c.t, c.species[species].name, c.place(at))}
}
