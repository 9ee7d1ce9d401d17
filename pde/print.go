package pde

import (
	"math"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// String returns problem text that parses to the same problem, with every
// change made by Set, With, WithSeed and WithData, and without comments.
func (p *Problem) String() string {
	var b strings.Builder
	for _, s := range p.statements {
		b.WriteString(s.String() + "\n")
	}
	return b.String()
}

func (s statement) String() string {
	switch s.kind {
	case interval:
		return s.name + " in [" + s.terms[0].String() + ", " + s.terms[1].String() + "]"
	case periodic:
		return "periodic " + s.name
	case exact:
		return "exact " + s.name + " = " + s.terms[0].String()
	case setting:
		return s.name + " " + s.terms[0].String()
	case table:
		rows := make([]string, len(s.rows))
		for i, row := range s.rows {
			cells := make([]string, len(row))
			for j, v := range row {
				cells[j] = formatNumber(v)
			}
			rows[i] = "[" + strings.Join(cells, ", ") + "]"
		}
		return "data " + s.name + " = " + strings.Join(rows, ", ")
	}
	return s.terms[0].String() + " = " + s.terms[1].String()
}

// formatNumber gives the shortest text that reads back as v.
func formatNumber(v float64) string {
	return strings.Replace(strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), "e+", "e", 1), "e0", "e", 1)
}

// level returns how tightly the outermost operation of t binds.
func (t *term) level() int {
	switch {
	case t.kind == numberTerm && math.Signbit(t.value):
		return signLevel
	case t.kind != operatorTerm:
		return atomLevel
	case t.text == "not":
		return notLevel
	case len(t.args) == 1:
		return signLevel
	}
	return binaryLevels[t.text]
}

// operandLevels returns how tightly the two sides of a binary operator must
// bind to need no brackets.
func (t *term) operandLevels() (left, right int) {
	switch level := t.level(); level {
	case powerLevel:
		return atomLevel, signLevel
	case compareLevel:
		return sumLevel, sumLevel
	default:
		return level, level + 1
	}
}

func (t *term) String() string {
	var b strings.Builder
	t.write(&b, orLevel)
	return b.String()
}

// write prints t, in brackets if it binds less tightly than level.
func (t *term) write(b *strings.Builder, level int) {
	if t.level() < level {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch {
	case t.kind == numberTerm:
		b.WriteString(formatNumber(t.value))
	case t.kind == nameTerm:
		b.WriteString(t.text)
	case t.kind == callTerm:
		b.WriteString(t.text + "(")
		for i, a := range t.args {
			if i > 0 {
				b.WriteString(", ")
			}
			a.write(b, orLevel)
		}
		b.WriteByte(')')
	case len(t.args) == 1:
		b.WriteString(strings.Replace(t.text, "not", "not ", 1))
		t.args[0].write(b, t.level())
	default:
		left, right := t.operandLevels()
		t.args[0].write(b, left)
		if t.level() <= sumLevel {
			b.WriteString(" " + t.text + " ")
		} else {
			b.WriteString(t.text)
		}
		t.args[1].write(b, right)
	}
}

// termOf returns e as it would be written.
func termOf(e expr.Expr) *term {
	return expr.Fold(func(e expr.Expr, args []*term) *term {
		name := e.Op().String()
		switch v, constant := e.Number(); {
		case constant:
			return numeral(v)
		case e.Op() == expr.Variable:
			return &term{kind: nameTerm, text: e.Symbol().String()}
		case binaryLevels[name] > 0:
			return &term{kind: operatorTerm, text: name, args: args}
		}
		return &term{kind: callTerm, text: name, args: args}
	}, e)[0]
}
