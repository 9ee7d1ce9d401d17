package fit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
)

// Limits on a fit. One past them is refused.
const (
	MaxParams   = 50  // named in [Options]
	maxUnknowns = 500 // counting each experiment's own, and the knots of functions
)

// A Param is a parameter to estimate. Its bounds may be infinite.
type Param struct {
	Name            string
	Start, Min, Max float64
}

// A target is something that the user asked to estimate: a number, a number for
// each experiment, or a function.
type target struct {
	Param
	each     bool
	argument string    // of a function
	function *function // once the range of the argument is known
	span               // of its unknowns
}

// A span is a range of indices.
type span struct{ from, to int }

// of returns the part of v in the span.
func (s span) of(v []float64) []float64 { return v[s.from:s.to] }

// list splits arguments such as "D,r" into their items.
func list(arguments []string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(arguments, ","), ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}

func parseTargets(p *pde.Problem, o Options) ([]target, error) {
	var targets []target
	shared := list(o.Params)
	for n, spec := range append(shared, list(o.Each)...) {
		t, err := parseTarget(p, spec)
		if err != nil {
			return nil, err
		}
		t.each = n >= len(shared)
		switch j := slices.IndexFunc(targets, func(other target) bool { return other.Name == t.Name }); {
		case t.each && t.argument != "":
			return nil, pde.InputErrorf("a function such as %s is shared by all experiments; multiply it by a number, and estimate that for each", spec)
		case j < 0:
			targets = append(targets, t)
		case !t.each || targets[j].each || targets[j].argument != "":
			return nil, pde.InputErrorf("the parameter %s is named twice", t.Name)
		case strings.Contains(spec, "="):
			targets[j] = t
		default:
			targets[j].each = true
		}
	}
	if len(targets) == 0 || len(targets) > MaxParams {
		return nil, pde.InputErrorf("name from 1 to %d parameters to estimate; the problem has %s", MaxParams, cmp.Or(strings.Join(paramNames(p), ", "), "none"))
	}
	return targets, nil
}

// paramNames lists the numbers of p, with or without a range.
func paramNames(p *pde.Problem) (names []string) {
	for _, q := range p.Params {
		names = append(names, q.Name)
	}
	for _, a := range p.Family {
		names = append(names, a.Name)
	}
	return names
}

// splitTarget parts "D(u)=0:" into D, u and the bounds.
func splitTarget(spec string) (name, argument, bounds string, bounded bool) {
	head, bounds, bounded := strings.Cut(spec, "=")
	name, argument, _ = strings.Cut(head, "(")
	return pde.PlainName(strings.TrimSpace(name)), pde.PlainName(strings.Trim(argument, " )")), bounds, bounded
}

func parseTarget(p *pde.Problem, spec string) (target, error) {
	name, argument, bounds, bounded := splitTarget(spec)
	t := target{Param: Param{Name: name, Min: math.Inf(-1), Max: math.Inf(1)}, argument: argument}
	ranged := slices.IndexFunc(p.Family, func(a pde.Axis) bool { return a.Name == name })
	value, known := p.Param(name)
	definition, defined := findDefinition(p, name)
	switch {
	case strings.Count(spec, "(") != strings.Count(spec, ")"):
		return t, pde.InputErrorf("cannot read %q; an unknown function takes one argument, as in D(u)", spec)
	case argument != "":
	case ranged >= 0:
		t.Start, t.Min, t.Max = middle(p.Family[ranged]), p.Family[ranged].Min, p.Family[ranged].Max
	case known:
		t.Start = value
	case defined && len(definition.Arguments) == 1:
		return t, pde.InputErrorf("%s is a function; to estimate it, name it with its argument, as '%[1]s(%s)'", name, definition.Arguments[0])
	default:
		return t, pde.InputErrorf("%q is not a parameter of the problem, which has %s", name, cmp.Or(strings.Join(paramNames(p), ", "), "none"))
	}
	if bounded && !t.setBounds(bounds) {
		return t, pde.InputErrorf("cannot read the bounds in %q; write them as %s=0:10 or %[2]s=0:, the lower first, and put the starting guess in the problem", spec, name)
	}
	if argument != "" {
		return t, checkFunction(p, t)
	}
	return t, nil
}

// middle returns the centre of a range, by ratio if it spans decades.
func middle(a pde.Axis) float64 { return a.Spread(3)[1] }

// setBounds reads "low:high", either of which may be absent, and moves the start
// between them. It reports whether the text is valid.
func (q *Param) setBounds(text string) bool {
	low, high, valid := strings.Cut(text, ":")
	for bound, text := range map[*float64]string{&q.Min: strings.TrimSpace(low), &q.Max: strings.TrimSpace(high)} {
		if text != "" {
			v, err := strconv.ParseFloat(text, 64)
			*bound, valid = v, valid && err == nil
		}
	}
	if !valid || !(q.Min < q.Max) {
		return false
	}
	if q.Start != q.clamp(q.Start) && q.bounded() {
		q.Start = middle(pde.Axis{Min: q.Min, Max: q.Max})
	}
	q.Start = q.clamp(q.Start)
	return true
}

func (q Param) clamp(v float64) float64 { return min(max(v, q.Min), q.Max) }

// bounded reports whether both bounds are finite.
func (q Param) bounded() bool { return !math.IsInf(q.Max-q.Min, 0) }
