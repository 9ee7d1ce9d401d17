package fit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
)

// MaxParams limits the parameters of one fit.
const MaxParams = 50

// A Param is a parameter to estimate. Its bounds may be infinite.
type Param struct {
	Name            string
	Start, Min, Max float64
}

func parseParams(p *pde.Problem, specs []string) ([]Param, error) {
	var params []Param
	for spec := range strings.SplitSeq(strings.Join(specs, ","), ",") {
		if strings.TrimSpace(spec) == "" {
			continue
		}
		q, err := parseParam(p, spec)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(params, func(other Param) bool { return other.Name == q.Name }) {
			return nil, pde.InputErrorf("the parameter %s is named twice", q.Name)
		}
		params = append(params, q)
	}
	if len(params) == 0 || len(params) > MaxParams {
		return nil, pde.InputErrorf("name from 1 to %d parameters to estimate; the problem has %s", MaxParams, paramNames(p))
	}
	for _, a := range p.Family {
		if !slices.ContainsFunc(params, func(q Param) bool { return q.Name == a.Name }) {
			return nil, pde.InputErrorf("%s has a range; estimate it too, or give it a value", a.Name)
		}
	}
	return params, nil
}

func paramNames(p *pde.Problem) string {
	var names []string
	for _, q := range p.Params {
		names = append(names, q.Name)
	}
	for _, a := range p.Family {
		names = append(names, a.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func parseParam(p *pde.Problem, spec string) (Param, error) {
	name, bounds, bounded := strings.Cut(spec, "=")
	q := Param{Name: pde.PlainName(strings.TrimSpace(name)), Min: math.Inf(-1), Max: math.Inf(1)}
	var known bool
	if k := slices.IndexFunc(p.Family, func(a pde.Axis) bool { return a.Name == q.Name }); k >= 0 {
		q.Start, q.Min, q.Max = p.Family[k].Spread(3)[1], p.Family[k].Min, p.Family[k].Max
	} else if q.Start, known = p.Param(q.Name); !known {
		return q, pde.InputErrorf("%q is not a parameter of the problem, which has %s", strings.TrimSpace(name), paramNames(p))
	}
	if !bounded {
		return q, nil
	}
	low, high, ok := strings.Cut(bounds, ":")
	for bound, text := range map[*float64]string{&q.Min: low, &q.Max: high} {
		if text = strings.TrimSpace(text); text != "" {
			v, err := strconv.ParseFloat(text, 64)
			*bound, ok = v, ok && err == nil
		}
	}
	if !ok || !(q.Min < q.Max) {
		return q, pde.InputErrorf("cannot read the bounds in %q; write them as %s=0:10 or %s=0:, the lower first, and put the starting guess in the problem", spec, q.Name, q.Name)
	}
	if q.Start < q.Min || q.Start > q.Max {
		if q.Start = min(max(q.Start, q.Min), q.Max); !math.IsInf(q.Max-q.Min, 0) {
			q.Start = pde.Axis{Min: q.Min, Max: q.Max}.Spread(3)[1]
		}
	}
	return q, nil
}

// A coordinate is what the search moves in place of a parameter: value =
// unit*sinh(z). That is a logarithm at the size of the guess, so guesses may be
// far out, and yet the value can pass through 0.
type coordinate struct {
	Param
	unit float64
}

func newCoordinate(p *pde.Problem, q Param) coordinate {
	return coordinate{q, 1e-2 * cmp.Or(math.Abs(q.Start), min(q.Max-q.Min, 1/p.Time.Length()))}
}

func (c coordinate) z(value float64) float64 { return math.Asinh(value / c.unit) }

// move returns the value that is dz further on, within the bounds.
func (c coordinate) move(value, dz float64) float64 {
	if dz == 0 { // rounding must not lift a value off its bound
		return value
	}
	return min(max(c.unit*math.Sinh(c.z(value)+dz), c.Min), c.Max)
}

// scale returns the change in the value for a unit of z.
func (c coordinate) scale(value float64) float64 { return math.Hypot(value, c.unit) }
