package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// LargeTable is the feature of a problem whose formulas look values up in a table.
const LargeTable Feature = "a table of more than 64 points, or of more than one argument"

// maxWrittenOut is the most points of a table that become a formula, whose kinks
// solvers can find. A formula costs as much as it has points.
const maxWrittenOut = 64

// maxTabulated limits the values of all tables, which small pictures could make many.
const maxTabulated = 2 * maxPixels

// A tabulated function is one that a statement such as data D(x) = ... defines.
type tabulated struct {
	*syntax.Statement
	*expr.Table // once read
}

func definesFunction(s syntax.Statement) bool { return s.Kind == syntax.Table && s.Params != nil }

// lookUp returns the function that s defines, of the arguments in scope or else of the names of its parameters.
func (b *builder) lookUp(s *syntax.Statement, in scope) expr.Expr {
	var args []expr.Expr
	for _, name := range s.Params {
		args = append(args, b.name(&syntax.Term{Position: s.Position, Kind: syntax.Name, Text: name}, in))
	}
	t := b.tableOf(s)
	if len(args) > 1 || len(t.Values) > maxWrittenOut || t.Smooth {
		b.addFeature(LargeTable)
		return t.Of(args...)
	}
	knots, values := t.Knots[0], make([]expr.Expr, len(t.Values))
	for i, v := range t.Values {
		values[i] = expr.Num(v)
	}
	b.spend(s.Position, len(values))
	at := args[0]
	if !b.staysWithin(at, knots[0], knots[len(knots)-1]) { // The slope at an end of the domain is that inside it.
		at = expr.Apply(expr.Min, at.Max(expr.Num(knots[0])), expr.Num(knots[len(knots)-1]))
	}
	return polyline(at, knots, values)
}

// staysWithin reports whether e is a coordinate with its range between two numbers.
func (b *builder) staysWithin(e expr.Expr, lo, hi float64) bool {
	return slices.ContainsFunc(b.Space, func(a Axis) bool { return e == expr.Var(a.Symbol()) && lo <= a.Min && a.Max <= hi })
}

// tableOf returns the table of a statement, which is read once for a problem and those derived from it.
func (b *builder) tableOf(s *syntax.Statement) *expr.Table {
	same := func(t tabulated) bool {
		return t.Statement == s || t.Content == s.Content && slices.Equal(t.Params, s.Params) && t.Statement.Name == s.Name && slices.EqualFunc(t.Rows, s.Rows, slices.Equal)
	}
	if i := slices.IndexFunc(b.functions, same); i >= 0 {
		return b.functions[i].Table
	}
	var t *expr.Table
	switch i := slices.IndexFunc(b.parent.functions, same); {
	case len(s.Params) > expr.MaxAxes:
		s.Failf("a table has at most %d arguments", expr.MaxAxes)
	case i >= 0 && (!isPicture(s.File) || slices.Equal(b.Space, b.parent.Space)):
		t = b.parent.functions[i].Table
	case isState(s.File):
		t = readState(s)
	case isPicture(s.File):
		t = b.readPicture(s)
	case s.File != "":
		t = onGrid(s, readCSV(s))
	default:
		t = onGrid(s, s.Rows)
	}
	b.functions = append(b.functions, tabulated{s, t})
	values := 0
	for _, f := range b.functions {
		values += len(f.Values)
	}
	if values > maxTabulated {
		s.Failf("the tables and pictures have more than %d values in all, which is the limit", maxTabulated)
	}
	return t
}

// onGrid sorts rows of arguments and a value into a table.
func onGrid(s *syntax.Statement, rows [][]float64) *expr.Table {
	n := len(s.Params)
	if slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != n+1 }) {
		s.Failf("each point of %s needs %d numbers: its arguments, then the value", s.Name, n+1)
	}
	knots, values := make([][]float64, n), []float64(nil)
	rows = slices.CompactFunc(slices.SortedFunc(slices.Values(rows), slices.Compare), slices.Equal)
	for i, row := range rows {
		if i > 0 && slices.Equal(row[:n], rows[i-1][:n]) {
			s.Failf("%s has two values at %v; average them, or for a jump move one a little", s.Name, row[:n])
		}
		for k := range n {
			knots[k] = append(knots[k], row[k])
		}
		values = append(values, row[n])
	}
	points := 1
	for k := range n {
		slices.Sort(knots[k])
		knots[k] = slices.Compact(knots[k])
		points *= len(knots[k])
	}
	if points != len(rows) {
		s.Failf("%s needs a value at each of the %d combinations of its arguments' values, and has %d; put the points on a grid", s.Name, points, len(rows))
	}
	return expr.NewTable(s.Name, knots, values)
}
