package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
)

// String returns text that parses to the same statement.
func (s Statement) String() string {
	switch s.Kind {
	case Range:
		return s.Name + " in [" + s.Terms[0].String() + ", " + s.Terms[1].String() + "]"
	case Periodic:
		return "periodic " + s.Name
	case Exact:
		return "exact " + s.signature() + " = " + s.Terms[0].String()
	case Placed:
		return s.Terms[0].String() + " = " + s.Terms[1].String() + " on " + s.Terms[2].String()
	case Where:
		return "where " + s.Terms[0].String()
	case NoFlux:
		return "no flux"
	case Geometry:
		return s.Word + " " + s.Name
	case Guess:
		return "guess " + s.Terms[0].String() + " = " + s.Terms[1].String()
	case Show:
		return "show " + s.Name
	case Setting:
		return s.Name + " " + s.Terms[0].String()
	case Table:
		if s.File != "" {
			return "data " + s.signature() + " = " + s.source()
		}
		rows := make([]string, len(s.Rows))
		for i, row := range s.Rows {
			cells := make([]string, len(row))
			for j, v := range row {
				cells[j] = formatNumber(v)
			}
			rows[i] = "[" + strings.Join(cells, ", ") + "]"
		}
		return "data " + s.signature() + " = " + strings.Join(rows, ", ")
	}
	return s.Terms[0].String() + " = " + s.Terms[1].String()
}

// signature returns the name with any parameters.
func (s Statement) signature() string {
	if s.Params == nil {
		return s.Name
	}
	return s.Name + "(" + strings.Join(s.Params, ", ") + ")"
}

// formatNumber gives the shortest text that reads back as v.
func formatNumber(v float64) string {
	return strings.Replace(strings.Replace(strconv.FormatFloat(v, 'g', -1, 64), "e+", "e", 1), "e0", "e", 1)
}

// level returns how tightly the outermost operation of t binds.
func (t *Term) level() int {
	switch {
	case t.Kind == Number && math.Signbit(t.Value):
		return signLevel
	case t.Kind != Operation:
		return atomLevel
	}
	return t.Op.level()
}

// operandLevels returns how tightly the two sides of a binary operator must
// bind to need no brackets.
func (t *Term) operandLevels() (left, right int) {
	switch level := t.level(); level {
	case powerLevel:
		return atomLevel, signLevel
	case compareLevel:
		return sumLevel, sumLevel
	default:
		return level, level + 1
	}
}

// String returns text that parses to the same term.
func (t *Term) String() string {
	var b strings.Builder
	t.write(&b, orLevel)
	return b.String()
}

// write prints t, in brackets if it binds less tightly than level.
func (t *Term) write(b *strings.Builder, level int) {
	if t.level() < level {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	switch {
	case t.Kind == Number:
		b.WriteString(formatNumber(t.Value))
	case t.Kind == Name:
		b.WriteString(t.Text)
	case t.Kind == Call:
		b.WriteString(t.Text + "(")
		for i, a := range t.Args {
			if i > 0 {
				b.WriteString(", ")
			}
			a.write(b, orLevel)
		}
		b.WriteByte(')')
	case len(t.Args) == 1:
		b.WriteString(operators[t.Op].text)
		t.Args[0].write(b, t.level())
	default:
		left, right := t.operandLevels()
		t.Args[0].write(b, left)
		if t.level() <= sumLevel {
			b.WriteString(" " + operators[t.Op].text + " ")
		} else {
			b.WriteString(operators[t.Op].text)
		}
		t.Args[1].write(b, right)
	}
}

// TermOf returns e as it would be written.
func TermOf(e expr.Expr) *Term {
	return expr.Fold(func(e expr.Expr, args []*Term) *Term {
		name := e.Op().String()
		switch v, constant := e.Number(); {
		case constant:
			return Numeral(v)
		case e.Op() == expr.Variable:
			return &Term{Kind: Name, Text: e.Symbol().String()}
		case binaryOperator(name) != 0:
			return &Term{Kind: Operation, Op: binaryOperator(name), Args: args}
		}
		return &Term{Kind: Call, Text: name, Args: args}
	}, e)[0]
}
