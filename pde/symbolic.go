package pde

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// Symbolic returns the same problem with the named numbers left as symbols in
// every formula, and listed in Free. Names defined by them follow. A solver can
// compile such a problem once and run it with other values.
//
// The checks, and the choice of the sides that take a condition, hold for the
// current values; [Problem.WithParams] makes them for others. The error matches
// [ErrInput] if a name cannot be a symbol, as when it sets the domain.
func (p *Problem) Symbolic(names ...string) (_ *Problem, err error) {
	free := slices.Clone(p.Free)
	for _, name := range names {
		value, ok := p.Param(name)
		if !ok {
			return nil, InputErrorf("cannot keep %s as a symbol: the problem has no number of that name", name)
		}
		if q := (Param{PlainName(name), value}); !slices.Contains(free, q) {
			free = append(free, q)
		}
	}
	if len(free) == len(p.Free) {
		return p, nil
	}
	defer func() {
		if e, ok := errors.AsType[*TextError](err); ok {
			err = InputErrorf("cannot keep %s as a symbol: line %d needs its value: %s", strings.Join(names, " or "), e.Line, e.Message)
		}
	}()
	defer syntax.Catch(&err)
	plain := p.withValues()
	b := newBuilder(p.statements, plain)
	b.Free, b.plain = free, plain
	b.formulate()
	b.Params, b.Notes = plain.Params, plain.Notes
	if len(b.Species) != len(plain.Reduced().Species) {
		b.places[0].equation.Failf("the value decides the order of the equations")
	}
	for i, s := range b.Species {
		for k := range b.Space {
			for side, c := range s.Boundary[k] {
				if c.Kind != plain.Reduced().Species[i].Boundary[k][side].Kind {
					b.places[i].equation.Failf("the value decides which conditions %s takes", s.Name)
				}
			}
		}
	}
	return b.problem(), nil
}

// withValues returns the problem with the values of its Free parameters written out.
func (p *Problem) withValues() *Problem { return cmp.Or(p.plain, p) }

func (p *Problem) freeNames() (names []string) {
	for _, q := range p.Free {
		names = append(names, q.Name)
	}
	return names
}

// rebuild returns the problem that the statements describe, with the symbols of p.
func (p *Problem) rebuild(statements []syntax.Statement) (_ *Problem, err error) {
	defer syntax.Catch(&err)
	return build(statements, p.withValues()).Symbolic(p.freeNames()...)
}
