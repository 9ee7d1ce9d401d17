package expr

import "strings"

// MaxAxes is the most axes that space can have.
const MaxAxes = 3

// Time is the number of the time axis. Those of space count from 0.
const Time = MaxAxes

// A Kind says what a Symbol stands for.
type Kind uint8

// The kinds of symbol.
const (
	Parameter  Kind = iota // a number that no derivative along an axis acts on
	Coordinate             // the position along an axis
	Field                  // an unknown function of the coordinates, or a derivative of one
	Global                 // one value for all space that follows from the state, as an integral does
	Convolved              // a function of the coordinates that follows from the whole state, or a derivative of one
)

// A Symbol is a variable of a formula.
type Symbol struct {
	Name string
	Kind Kind
	// Order says how often a Field is differentiated along each axis.
	Order [MaxAxes + 1]uint8
	// Tag marks a symbol that a solver makes up, by a comparable value of a type of
	// its own, so that it equals no symbol of a problem. It is nil for those.
	Tag any
}

const axisNames = "xyzt"

// The coordinates.
var X, Y, Z, T = Axis(0), Axis(1), Axis(2), Axis(Time)

// Axis returns the coordinate of axis k.
func Axis(k int) Symbol { return Symbol{Name: axisNames[k : k+1], Kind: Coordinate} }

// NewField returns the symbol of an undifferentiated field.
func NewField(name string) Symbol { return Symbol{Name: name, Kind: Field} }

// Axis returns the number of a coordinate's axis.
func (s Symbol) Axis() int {
	if s.Kind != Coordinate {
		panic("expr: " + s.Name + " is not a coordinate")
	}
	return strings.Index(axisNames, s.Name)
}

// IsField reports whether s is a field or a derivative of one.
func (s Symbol) IsField() bool { return s.Kind == Field }

// Along returns the field s differentiated once along each of the coordinates.
func (s Symbol) Along(coordinates ...Symbol) Symbol {
	for _, c := range coordinates {
		s.Order[c.Axis()]++
	}
	return s
}

// Base returns s without its derivatives.
func (s Symbol) Base() Symbol { return Symbol{Name: s.Name, Kind: s.Kind, Tag: s.Tag} }

// SpaceOrder returns how often s is differentiated in space.
func (s Symbol) SpaceOrder() (n int) {
	for _, m := range s.Order[:MaxAxes] {
		n += int(m)
	}
	return n
}

// Directions lists the coordinates that s is differentiated along, with repeats.
func (s Symbol) Directions() (coordinates []Symbol) {
	for k, m := range s.Order {
		for range m {
			coordinates = append(coordinates, Axis(k))
		}
	}
	return coordinates
}

// String returns s as problem text writes it, such as u_xx.
func (s Symbol) String() string {
	suffix := "_"
	for _, c := range s.Directions() {
		suffix += c.Name
	}
	return s.Name + strings.TrimSuffix(suffix, "_")
}
