package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A Definition is a name that the text gives to a number, an expression or a function.
type Definition struct {
	Name      string
	Arguments []string // of a function
	// Formula has other names written out. That of a function is in its Arguments,
	// and is not given unless they are species or coordinates.
	Formula expr.Expr
	Used    bool // by another statement
}

// Definitions returns the names that the text defines, in order.
func (p *Problem) Definitions() (definitions []Definition) {
	b := newBuilder(p.statements, p.withValues())
	b.Free, b.plain = p.Free, p.plain
	b.formulate()
	for _, s := range p.statements {
		name, arguments, _ := s.Head()
		if d := b.definitions[name]; d != nil && slices.Equal(arguments, d.params) {
			formula, _ := b.formulaOf(name, d)
			definitions = append(definitions, Definition{name, arguments, formula, b.used[name]})
		}
	}
	return definitions
}

func (b *builder) formulaOf(name string, d *definition) (_ expr.Expr, err error) {
	defer syntax.Catch(&err)
	return b.defined(name, d), nil
}
