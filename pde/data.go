package pde

import (
	"slices"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A measurement is the `data` of one species.
type measurement struct {
	species string
	table   *[]float64 // the first row of its statement, which identifies that; nil if there is none
	field   expr.Expr
}

// symbol stands for the measurement until the statements are solved, and
// afterwards if there is no table. No name in the text can spell it.
func (m measurement) symbol() expr.Symbol { return expr.Symbol{Name: "data(" + m.species + ")"} }

// Measured returns the species whose initial state is taken from `data`.
func (p *Problem) Measured() []string {
	var names []string
	for _, m := range p.measured {
		names = append(names, m.species)
	}
	return names
}

// Ready returns an error if the problem cannot be solved yet, because its
// initial state needs measurements. Solvers call it first.
func (p *Problem) Ready() error {
	for _, m := range p.measured {
		if m.table == nil {
			return InputErrorf("the initial state of %s is `data`, and there are no measurements: fit the problem to a table (%s), or give a formula", m.species, advice.Either("fit.MustFit", "rdlab fit"))
		}
	}
	return nil
}

// data resolves the word in the initial state of a species.
func (b *builder) data(at syntax.Position, species string) expr.Expr {
	if species == "" {
		at.Failf("data stands for a measured initial state; use it as in u(x,0) = data")
	}
	m := measurement{species: species}
	if !slices.Contains(b.measured, m) {
		b.measured = append(b.measured, m)
	}
	return expr.Var(m.symbol())
}

// fillData puts the tables into the initial states.
func (b *builder) fillData() {
	fields := map[expr.Symbol]expr.Expr{}
	for n := range b.measured {
		m, s := &b.measured[n], b.tables[b.measured[n].species]
		if s == nil {
			continue
		}
		m.table = &s.Rows[0]
		if i := slices.IndexFunc(b.parent.measured, func(old measurement) bool { return old.table == m.table }); i >= 0 && slices.Equal(b.Space, b.parent.Space) {
			m.field = b.parent.measured[i].field
		} else {
			m.field = joinPoints(b.Space, b.sortedRows(s))
		}
		fields[m.symbol()] = m.field
	}
	for i, s := range b.Species {
		if len(fields) > 0 && s.Initial.Given() {
			b.Species[i].Initial = s.Initial.Substitute(fields)
		}
	}
}

func (b *builder) sortedRows(s *syntax.Statement) [][]float64 {
	if len(s.Rows) > maxDataPoints {
		s.Failf("the data of %s has %d points, and the limit is %d", s.Name, len(s.Rows), maxDataPoints)
	}
	rows := slices.SortedFunc(slices.Values(s.Rows), slices.Compare)
	for i, row := range rows {
		if n := len(b.Space); len(row) != n+1 {
			s.Failf("each point of data needs %d numbers: its position, then the value", n+1)
		} else if i > 0 && slices.Equal(row[:n], rows[i-1][:n]) {
			s.Failf("the data of %s has two values at %v; average them", s.Name, row[:n])
		}
	}
	return rows
}

// joinPoints interpolates rows of coordinates and a value by straight
// lines along each axis. The rows are sorted and distinct. Past the outermost
// points the result is constant, or wraps round a periodic axis.
func joinPoints(space []Axis, rows [][]float64) expr.Expr {
	if len(space) == 0 {
		return expr.Num(rows[0][len(rows[0])-1])
	}
	axis, column := space[0], len(rows[0])-1-len(space)
	var knots []float64
	var values []expr.Expr
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n][column] == rows[0][column] {
			n++
		}
		knots, values = append(knots, rows[0][column]), append(values, joinPoints(space[1:], rows[:n]))
		rows = rows[n:]
	}
	if n := len(knots) - 1; axis.Periodic && knots[n]-knots[0] < axis.Length() {
		knots = slices.Concat([]float64{knots[n] - axis.Length()}, knots, []float64{knots[0] + axis.Length()})
		values = slices.Concat(values[n:], values, values[:1])
	}
	at := expr.Var(axis.Symbol())
	if first, last := knots[0], knots[len(knots)-1]; first > axis.Min || last < axis.Max {
		at = expr.Apply(expr.Min, expr.Apply(expr.Max, at, expr.Num(first)), expr.Num(last))
	}
	return polyline(at, knots, values)
}

// polyline finds the segment that holds at by bisection.
func polyline(at expr.Expr, knots []float64, values []expr.Expr) expr.Expr {
	switch len(knots) {
	case 1:
		return values[0]
	case 2:
		slope := values[1].Sub(values[0]).Div(expr.Num(knots[1] - knots[0]))
		return values[0].Add(slope.Mul(at.Sub(expr.Num(knots[0]))))
	}
	m := len(knots) / 2
	return expr.Apply(expr.If, expr.Apply(expr.Less, at, expr.Num(knots[m])), polyline(at, knots[:m+1], values[:m+1]), polyline(at, knots[m:], values[m:]))
}
