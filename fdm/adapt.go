package fdm

import (
	"fmt"
	"math"
	"sort"

	"github.com/rdlab-go/rdlab/internal/vector"
)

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
		c.noise[i] = max(c.noise[i], 1e-15*c.model.Time.Length()*readings[gaugeGrowth+len(c.species)+i].hi)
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
	for i, base := range readings[gaugeGrowth+2*len(c.species):] {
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
		return max(c.peak[i], startingShare*c.sizes[i], 10*c.noise[i]/c.tol)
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
