package pde

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/numeric"
)

// Set returns the problem with some statements replaced. A change is a value
// ("rho=1e3", "c=2*mu"), a range ("t=0:2", or "rho=1e2:1e4" for a family), a
// setting ("cells=64", "tol=1e-4", "seed=2") or a whole statement with the left
// side that it replaces ("u(x,0) = sin(x)"). p itself is not changed.
func (p *Problem) Set(changes ...string) (*Problem, error) {
	var parsed []statement
	for _, change := range changes {
		statements, err := p.parseChange(change)
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, statements...)
	}
	return p.replace(parsed...)
}

func (p *Problem) parseChange(change string) (_ []statement, err error) {
	defer func() {
		if e, ok := errors.AsType[*TextError](err); ok {
			err = InputErrorf("cannot set %q: %s", change, e.Message)
		}
	}()
	defer catch(&err)
	text := change
	if name, value, ok := strings.Cut(change, "="); ok {
		if low, high, ok := strings.Cut(value, ":"); ok {
			text = fmt.Sprintf("%s in [%s, %s]", name, low, high)
		}
	}
	statements := parseStatements(text)
	if len(statements) == 0 {
		position{}.failf("write a change as name=value or name=low:high")
	}
	return statements, nil
}

// With returns the problem with a parameter, or a family's parameter, fixed at
// value. Names defined by it follow.
func (p *Problem) With(name string, value float64) (*Problem, error) {
	return p.WithParams(Param{name, value})
}

// WithParams is [Problem.With] for several parameters at once.
func (p *Problem) WithParams(params ...Param) (*Problem, error) {
	changes := make([]statement, len(params))
	for i, q := range params {
		if !numeric.Finite(q.Value) {
			return nil, InputErrorf("cannot set %s to %v", q.Name, q.Value)
		}
		changes[i].terms = []*term{{kind: nameTerm, text: PlainName(q.Name)}, numeral(q.Value)}
	}
	return p.replace(changes...)
}

// WithSeed returns the problem with other random fields for noise(). A problem
// without noise() is returned as it is.
func (p *Problem) WithSeed(seed uint64) *Problem {
	if !p.used["noise"] {
		return p
	}
	return Must(p.replace(statement{kind: setting, name: "seed", terms: []*term{numeral(float64(seed % maxSeed))}}))
}

// WithoutDefaults returns the problem without its cells and tol statements.
func (p *Problem) WithoutDefaults() *Problem {
	q := *p
	q.Cells, q.Tol = 0, 0
	q.statements = slices.DeleteFunc(slices.Clone(p.statements), func(s statement) bool {
		name, _ := p.setting(s)
		return name == "cells" || name == "tol"
	})
	if p.plain != nil {
		q.plain = p.plain.WithoutDefaults()
	}
	return &q
}

// WithData returns the problem with measurements for `data` in the initial
// state of a species. at holds their x, and their y in two dimensions. The
// points are joined by straight lines.
func (p *Problem) WithData(species string, at Points, values []float64) (*Problem, error) {
	rows := make([][]float64, len(values))
	for _, a := range p.Space {
		if len(at[a.Name]) != len(values) || len(values) == 0 {
			return nil, InputErrorf("the data of %s has %d values and %d positions in %s", species, len(values), len(at[a.Name]), a.Name)
		}
	}
	for i, v := range values {
		for _, a := range p.Space {
			rows[i] = append(rows[i], at[a.Name][i])
		}
		if rows[i] = append(rows[i], v); !numeric.AllFinite(rows[i]) {
			return nil, InputErrorf("the data of %s holds the point %v, which is not finite", species, rows[i])
		}
	}
	return p.replace(statement{kind: table, name: PlainName(species), rows: rows})
}

// subject names what a statement gives, so that a change can find it.
func (p *Problem) subject(s statement) string {
	if name, value := p.setting(s); value != nil {
		return "the setting " + name
	}
	switch s.kind {
	case equality:
		left := *s.terms[0]
		if base, suffix := splitSuffix(left.text); left.kind == callTerm && suffix != "t" && p.Index(base) >= 0 {
			left.text = base // a slope may replace a value
		}
		return left.String()
	case periodic:
		return "periodic " + s.name
	case exact:
		return "exact " + s.name
	case table:
		return "data " + s.name
	}
	return s.name
}

// mentions reports whether name occurs on the right side of a statement.
func mentions(statements []statement, name string) (found bool) {
	for _, s := range statements {
		if n := len(s.terms); n > 0 {
			s.terms[n-1].walk(func(t *term) { found = found || t.text == name })
		}
	}
	return found
}

// replace builds the problem again with each change in place of the statement
// on the same subject.
func (p *Problem) replace(changes ...statement) (_ *Problem, err error) {
	statements := slices.Clone(p.statements)
	subjects := make([]string, len(statements))
	for i, s := range statements {
		subjects[i] = p.subject(s)
	}
	for _, c := range changes {
		subject := p.subject(c)
		named := c.kind == interval || c.kind == equality && c.terms[0].kind == nameTerm
		switch i := slices.Index(subjects, subject); {
		case i >= 0 && c.kind == equality && isCoordinate(subject) && statements[i].kind == interval:
			return nil, InputErrorf("cannot set %s to one value; give a range, as in %s=0:2", subject, subject)
		case i >= 0:
			if c.line == 0 {
				c.position = statements[i].position
			}
			statements[i] = c
		case named && !strings.Contains(subject, " ") && !mentions(changes, subject):
			names := slices.DeleteFunc(subjects, func(s string) bool { return strings.ContainsAny(s, " (*") || strings.HasSuffix(s, "_t") })
			return nil, InputErrorf("cannot set %s: the problem has no such name%s; it has %s", subject, suggestion(subject, names), strings.Join(names, ", "))
		default:
			statements, subjects = append(statements, c), append(subjects, subject)
		}
	}
	defer func() {
		if err != nil && len(changes) > 0 && changes[0].kind != table {
			var texts []string
			for _, c := range changes {
				texts = append(texts, c.String())
			}
			err = fmt.Errorf("with %s: %w", strings.Join(texts, ", "), err)
		}
	}()
	return p.rebuild(statements)
}
