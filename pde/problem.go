// Package pde turns the text of a reaction-diffusion problem into a [Problem],
// and defines the [Solution] that every solver returns. It also holds what needs
// no particular solver: the catalogue, the analysis of kinetics, fronts and errors, and
// export. It knows no discretisation and no networks.
package pde

import (
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

// A Problem is an initial-boundary value problem on an interval, a rectangle or a
// box. Its formulas have every parameter and named expression written
// out, except the parameters in Family and Free. Treat it as read-only.
type Problem struct {
	Species []Species
	Space   []Axis    // in formulas they are x, y and z, whatever their names
	Where   expr.Expr // if given, the domain is the part of the rectangle in which this is 1
	Time    Axis      // of a steady problem, a unit range that is not among its Axes
	Family  []Axis    // parameters that are inputs of the solution
	Params  []Param   // the other named numbers
	Free    []Param   // those of Params that formulas hold as symbols; see [Problem.Symbolic]
	Cells   int       // the text's default for fdm, or 0
	Tol     float64   // the text's default tolerance, or 0
	Notes   []string  // legal oddities, such as conditions that disagree at a corner
	Seed    uint64    // of noise()

	Functionals []Functional
	Shown       []Shown
	Ends        [expr.MaxAxes][2]End // by axis and side; zero where the end is fixed

	statements []syntax.Statement
	used       map[string]bool // the names that occur in formulas
	ranged     []string        // the names that have a range
	names      []string        // of the coordinates of space
	folder     string          // in which the text's files are found
	functions  []tabulated
	balances   map[*syntax.Term]bool // the left sides of the equations with no time derivative
	reduced    *Problem              // with auxiliary species; nil if it needs none
	features   []Feature
	measured   []measurement
	noises     []randomField
	plain      *Problem // with the values of Free written out; nil if there are none
}

// An Axis is a coordinate or a parameter with its range.
type Axis struct {
	Name     string
	Min, Max float64
	Periodic bool

	parameter bool // marks the z of a family, which is otherwise a coordinate
	number    int  // of a coordinate, from 1, if its name does not tell it
	curvature int  // 1 for the radius of a cylinder, and 2 for that of a sphere
}

// Length returns the extent of the axis.
func (a Axis) Length() float64 { return a.Max - a.Min }

// Symbol returns the symbol that stands for the axis in formulas.
func (a Axis) Symbol() expr.Symbol {
	if a.number > 0 {
		return expr.Axis(a.number - 1)
	}
	if isReserved(a.Name) || a.Name == expr.Z.Name && !a.parameter {
		return expr.Symbol{Name: a.Name, Kind: expr.Coordinate}
	}
	return expr.Symbol{Name: a.Name, Kind: expr.Parameter}
}

// A Param is a named number.
type Param struct {
	Name  string
	Value float64
}

// A Species is one unknown with its equation and conditions.
type Species struct {
	Name string
	// Lumped marks an unknown of time alone. It is a field in the rates of such
	// unknowns, and elsewhere the symbol of a [Functional].
	Lumped bool
	// Rate is the right side of u_t = Rate. It holds space derivatives up to
	// fourth order, as symbols and as unexpanded derivatives.
	Rate expr.Expr
	// Algebraic marks a species with no time derivative. Its equation is 0 = Rate, and
	// Initial is only where the search for its first state starts.
	Algebraic bool
	// Formula is what an auxiliary species stands for; see [Problem.Reduced].
	Formula expr.Expr
	// Initial is the state at Time.Min, in space and the family's parameters.
	Initial expr.Expr
	// Guess is where the search for a steady state starts, if the text says. In a
	// steady problem, Initial is this or a default.
	Guess expr.Expr
	// Exact is the known solution, if given.
	Exact expr.Expr
	// Boundary is indexed by axis, then by side: 0 at Min and 1 at Max.
	Boundary [expr.MaxAxes][2]Condition
	// Rim holds the conditions instead, if the problem has a shape.
	Rim Rim
}

// Symbol returns the symbol that stands for the undifferentiated species.
func (s Species) Symbol() expr.Symbol { return expr.NewField(s.Name) }

func (s Species) conditions() (all []Condition) {
	for _, sides := range s.Boundary {
		all = append(all, sides[:]...)
	}
	return all
}

// A Condition fixes a species or its slope on one side of the domain. The
// side's own coordinate is already substituted in Value.
type Condition struct {
	Kind  ConditionKind
	Value expr.Expr
	Of    int // the species whose slope an OtherSlope gives
	// Held, if given, is 1 on the part of the side where the species is HeldValue instead, and 0 elsewhere.
	Held, HeldValue expr.Expr
}

// A ConditionKind says what a Condition fixes.
type ConditionKind uint8

// The kinds of boundary condition.
const (
	// Free sides take no condition: the axis is periodic, the species has no
	// derivative along it, or the side is an outflow of pure advection.
	Free ConditionKind = iota
	// Dirichlet is u = Value, which holds no species.
	Dirichlet
	// Slope is u_x = Value (u_y on a y side): a Neumann condition, or Robin if
	// Value holds undifferentiated species. It may hold the slopes of species that
	// have no Slope of their own.
	Slope
	// NoFlux is only for the Rim of a shape. On a box it is written as a Slope.
	NoFlux
	// Constraint is 0 = Value, in the values and slopes of any species. On the side it
	// replaces the species' equation.
	Constraint
	// OtherSlope is a Slope of the species Of, whose value is fixed too, as at a clamped end.
	OtherSlope
)

// Axes returns the inputs of a solution: space, time unless the problem is steady, then the family.
func (p *Problem) Axes() []Axis { return append(p.coordinates(), p.Family...) }

// coordinates returns the axes of space, then that of time if there is one.
func (p *Problem) coordinates() []Axis {
	if p.Steady() {
		return slices.Clone(p.Space)
	}
	return append(slices.Clone(p.Space), p.Time)
}

// Index returns the place of the named species in Species, or -1.
func (p *Problem) Index(species string) int {
	return slices.IndexFunc(p.Species, func(s Species) bool { return s.Name == species })
}

// Param returns the value of a named number.
func (p *Problem) Param(name string) (value float64, ok bool) {
	name = PlainName(name)
	for _, q := range p.Params {
		if q.Name == name {
			return q.Value, true
		}
	}
	return 0, false
}

// HasExact reports whether every species has an exact solution.
func (p *Problem) HasExact() bool {
	return !slices.ContainsFunc(p.Species, func(s Species) bool { return !s.Exact.Given() })
}

// String returns problem text that parses to the same problem, with every
// change made by Set, With, WithSeed and WithData, and without comments.
func (p *Problem) String() string {
	var b strings.Builder
	for _, s := range p.statements {
		b.WriteString(s.String() + "\n")
	}
	return b.String()
}
