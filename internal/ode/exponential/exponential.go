// Package exponential integrates v' = Lv + N(t, v), for a constant diagonal L, by
// methods that treat L exactly, so that it sets no limit on the step (Hochbruck and
// Ostermann, Acta Numerica 19, 2010). N is explicit.
package exponential

import (
	"errors"
	"fmt"
	"math"

	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/team"
)

// A System is v' = Lv + N(t, v).
type System struct {
	// Linear is the diagonal of L.
	Linear []float64
	// Nonlinear sets dst to N(t, v).
	Nonlinear func(dst []float64, t float64, v []float64)
	// Parts is the number of equal, consecutive parts of v, whose errors are judged apart. The default is 1.
	Parts int
	// Block, if not 0, divides a part into blocks of this length. Those with the same diagonal share their weights.
	Block int
	// Team shares the work among cores. The default is one core.
	Team *team.Team
}

// A Control chooses the method.
type Control struct {
	// Dt, if not 0, is the step of ETDRK4. It is shortened as little as will divide the time to a stop evenly.
	Dt float64
	// Tol otherwise bounds the error of each step of the Adams method, whose step and
	// order adapt: in each part, its Euclidean norm is at most Tol times that part's scale.
	Tol float64
	// Scales holds a positive scale for each part. It is read at every step, and should
	// keep up with a solution that grows by orders of magnitude.
	Scales []float64
}

var (
	// ErrStepVanished says that no step that the time can resolve meets the tolerance.
	ErrStepVanished = errors.New("the time step vanished")
	// ErrNotFinite says that a fixed step overflowed, or left the domain of N.
	ErrNotFinite = errors.New("the solution is no longer finite")
)

// An Integrator advances a system one step at a time. Between steps it may be left
// for any time, and its system may be changed.
type Integrator struct {
	state
	method method
}

// state is what the methods share.
type state struct {
	System
	*diagonal
	t           float64
	v, next     []float64
	evaluations int
}

type method interface {
	// step leaves the next state in next, and returns its time.
	step(s *state, longest, stop float64) (float64, error)
	// rate returns N at the present state, and evaluates it unless it has already.
	rate(s *state) []float64
	// carry replaces each vector that outlasts a step by its image, and frees the others.
	carry(image func([]float64) []float64)
}

// Start begins at time t from v, which it keeps and overwrites. It panics unless
// the control has a positive step, or else a positive tolerance and enough scales.
func Start(s System, c Control, t float64, v []float64) *Integrator {
	if !(c.Dt > 0 || c.Dt == 0 && c.Tol > 0 && len(c.Scales) >= max(s.Parts, 1)) {
		panic(fmt.Sprintf("exponential: cannot control steps by %+v", c))
	}
	it := &Integrator{state: state{t: t}, method: &adams{Control: c, order: 1}}
	if c.Dt != 0 {
		it.method = &etdrk4{dt: c.Dt}
	}
	it.adopt(s, v)
	return it
}

func (s *state) adopt(system System, v []float64) {
	system.Parts = max(system.Parts, 1)
	if system.Team == nil {
		system.Team = team.Of(1)
	}
	s.System, s.diagonal, s.v, s.next = system, newDiagonal(system), v, make([]float64, len(v))
}

// Change goes on with another representation of the same equation, such as a finer
// one, and keeps the step, the order and the history. The linear map carry takes a
// vector of the old system to one of the new.
func (it *Integrator) Change(s System, carry func(dst, src []float64)) {
	image := func(src []float64) []float64 {
		dst := make([]float64, len(s.Linear))
		carry(dst, src)
		return dst
	}
	it.method.carry(image)
	it.adopt(s, image(it.v))
}

// Step takes one step, of at most longest. It never passes stop, which must be later
// than Time, and lands on it exactly. After an error, the state is as it was.
func (it *Integrator) Step(longest, stop float64) error {
	if !(stop > it.t && longest > 0) {
		return ErrStepVanished
	}
	t, err := it.method.step(&it.state, longest, stop)
	if err != nil {
		return err
	}
	it.t, it.v, it.next = t, it.next, it.v
	return nil
}

// Time returns the time reached.
func (it *Integrator) Time() float64 { return it.t }

// State returns v at that time. It is valid until the next step, and must not be changed.
func (it *Integrator) State() []float64 { return it.v }

// Rate returns N at that state. It is valid until the next step, and must not be changed.
func (it *Integrator) Rate() []float64 { return it.method.rate(&it.state) }

// Evaluations returns the number of calls of N so far.
func (it *Integrator) Evaluations() int { return it.evaluations }

func (s *state) evaluate(dst []float64, t float64, v []float64) {
	s.evaluations++
	s.Nonlinear(dst, t, v)
}

// resolution returns the uncertainty that rounding leaves in times up to t.
func resolution(t float64) float64 { return 4 * numeric.Epsilon * math.Abs(t) }

// plan returns the longest step, up to limit, that divides the time to stop evenly,
// and its end. So no sliver is left before a stop, and the step seldom changes.
func (s *state) plan(limit, stop float64) (h, end float64) {
	// The slack forgives the rounding that earlier steps have left in the time.
	const slack = 1e-9
	switch steps := math.Ceil((stop-s.t)/limit - slack); {
	case math.IsInf(stop, 1):
		end = s.t + limit
	case steps > 1:
		end = s.t + (stop-s.t)/steps
	default:
		end = stop
	}
	// The step is what the time really advances by, unless the tables are for one within rounding of it.
	h = end - s.t
	if math.Abs(h-s.tabulated) <= min(resolution(s.t)+resolution(end), slack*h) {
		h = s.tabulated
	}
	return h, end
}
