// Package syntax reads problem text into statements, and writes them back as text
// or TeX. It does not look names up: what a statement means is for package pde.
package syntax

// A TermKind says what a Term is.
type TermKind uint8

// The kinds of term.
const (
	Number TermKind = iota
	Name
	Call
	Operation
)

// A Term is a formula as written.
type Term struct {
	Position
	Kind  TermKind
	Text  string   // of a Name or Call
	Op    Operator // of an Operation
	Value float64  // of a Number
	Args  []*Term
	Label string // of an argument that is written as in t=0; it is checked, and not printed
}

// Numeral returns the term for a number.
func Numeral(v float64) *Term { return &Term{Value: v} }

// Walk visits t and every term inside it.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, a := range t.Args {
		a.Walk(visit)
	}
}

// Replaced returns t with a name written as another term.
func (t *Term) Replaced(name string, by *Term) *Term {
	if t.Kind == Name && t.Text == name {
		return by
	}
	copied := *t
	copied.Args = nil
	for _, a := range t.Args {
		copied.Args = append(copied.Args, a.Replaced(name, by))
	}
	return &copied
}

// A StatementKind says what a Statement is.
type StatementKind uint8

// The kinds of statement.
const (
	Equality StatementKind = iota // Terms[0] = Terms[1]: an equation, condition or definition
	Range                         // Name in [Terms[0], Terms[1]]
	Periodic                      // periodic Name
	Placed                        // Terms[0] = Terms[1] on Terms[2]
	NoFlux                        // no flux
	Geometry                      // Word Name, as in spherical r
	Where                         // where Terms[0]
	Exact                         // exact Name = Terms[0]
	Setting                       // Name Terms[0]
	Table                         // data Name = Rows, or data Name(Params) = Rows or File
	Guess                         // guess Terms[0] = Terms[1], for the species Name
	Show                          // show Name
)

// A Statement is immutable, so problems derived from one another share them.
type Statement struct {
	Position
	Kind          StatementKind
	Name          string
	Terms         []*Term
	Rows          [][]float64
	Word          string // of a Geometry
	File, Content string // of a Table; the content is empty until it is read
	// Params are the arguments of a Table, or of an Exact if they name a coordinate other than x, y and t.
	Params []string
}

// Head returns the name that an equality would define, with its parameters if
// it has the form of a function.
func (s Statement) Head() (name string, params []string, ok bool) {
	if s.Kind != Equality {
		return "", nil, false
	}
	left := s.Terms[0]
	for _, a := range left.Args {
		if a.Kind != Name {
			return "", nil, false
		}
		params = append(params, a.Text)
	}
	return left.Text, params, left.Kind == Name || left.Kind == Call && params != nil
}

// The names of the settings.
const (
	Cells = "cells"
	Tol   = "tol"
	Seed  = "seed"
)

// IsSetting reports whether name is that of a setting.
func IsSetting(name string) bool { return name == Cells || name == Tol || name == Seed }
