package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rdlab-go/rdlab/pde"
)

// An unknown is one number that the search moves: a parameter, or a function's
// value at a knot. The search works in a coordinate z, with value =
// unit*sinh(stride*z). That is a logarithm at the size of the guess, so guesses
// may be far out, and yet the value can pass through 0.
type unknown struct {
	Param
	unit float64
	// stride is below 1 where the predictions hang on a small part of the value, as
	// on the last digits of a temperature in kelvin. A unit of z then changes them
	// by about their range, so that one set of steps and tolerances serves.
	stride float64
	// knot marks a function's value. It moves in straight lines, along which the
	// roughness penalty is quadratic.
	knot bool
}

// linearFraction is the part of a guess below which its coordinate is linear.
const linearFraction = 1e-2

func newUnknown(q Param, p *pde.Problem) unknown {
	return unknown{Param: q, unit: linearFraction * cmp.Or(math.Abs(q.Start), min(q.Max-q.Min, 1/p.Time.Length())), stride: 1}
}

// scale returns the change in the value for a unit of z.
func (u unknown) scale(value float64) float64 { return u.stride * math.Hypot(value, u.unit) }

// move returns the value that is dz further on, within the bounds.
func (u unknown) move(value, dz float64) float64 {
	switch {
	case dz == 0: // rounding must not lift a value off its bound
		return value
	case u.knot:
		return value + dz*u.scale(value)
	}
	return u.clamp(u.unit * math.Sinh(math.Asinh(value/u.unit)+u.stride*dz))
}

// distance returns the dz that moves one value to another.
func (u unknown) distance(from, to float64) float64 {
	if u.knot {
		return (to - from) / u.scale(from)
	}
	return (math.Asinh(to/u.unit) - math.Asinh(from/u.unit)) / u.stride
}

// layOut makes the unknowns of every target, in order.
func (m *model) layOut() error {
	p := m.experiments[0].problem
	m.unknowns = nil
	for i := range m.targets {
		t := &m.targets[i]
		t.from = len(m.unknowns)
		switch {
		case t.function != nil:
			for _, v := range t.function.guess {
				q := Param{Name: t.Name, Start: v, Min: math.Inf(-1), Max: math.Inf(1)}
				m.unknowns = append(m.unknowns, unknown{Param: q, unit: t.function.unit(), stride: 1, knot: true})
			}
		case t.each:
			for _, e := range m.experiments {
				u := newUnknown(t.Param, p)
				u.Name = fmt.Sprintf("%s[%s]", t.Name, e.name)
				m.unknowns = append(m.unknowns, u)
			}
		default:
			m.unknowns = append(m.unknowns, newUnknown(t.Param, p))
		}
		t.to = len(m.unknowns)
	}
	switch n, k := len(m.observations), len(m.unknowns); {
	case k > maxUnknowns:
		return pde.InputErrorf("there are %d numbers to estimate, and the limit is %d", k, maxUnknowns)
	case n <= k:
		return pde.InputErrorf("there are %d measurements to fit, and %d parameters need more than %[2]d", n, k)
	}
	return nil
}

// start returns the guesses.
func (m *model) start() (values []float64) {
	for _, u := range m.unknowns {
		values = append(values, u.Start)
	}
	return values
}

// scaled returns the values with those of a target multiplied by a factor. A
// value of 0 becomes the factor times the size that stands in for its guess.
func (m *model) scaled(values []float64, t target, factor float64) []float64 {
	values = slices.Clone(values)
	for j := t.from; j < t.to; j++ {
		switch u := m.unknowns[j]; {
		case !u.knot:
			values[j] = u.clamp(factor * cmp.Or(values[j], u.unit/linearFraction))
		case t.function.positive:
			values[j] += math.Log(factor)
		default:
			values[j] *= factor
		}
	}
	return values
}

// inputNames lists the parameters of the problem that the unknowns set.
func (m *model) inputNames() (names []string) {
	for _, t := range m.targets {
		if t.function != nil {
			names = append(names, t.function.names...)
		} else {
			names = append(names, t.Name)
		}
	}
	return names
}

// inputs returns the values of those parameters in one experiment.
func (m *model) inputs(values []float64, experiment int) (inputs []float64) {
	for _, t := range m.targets {
		switch own := t.of(values); {
		case t.function != nil:
			inputs = append(inputs, coefficients(own)...)
		case t.each:
			inputs = append(inputs, own[experiment])
		default:
			inputs = append(inputs, own[0])
		}
	}
	return inputs
}
