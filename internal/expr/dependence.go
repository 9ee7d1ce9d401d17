package expr

// A Dependence is the set of things that a formula holds.
type Dependence uint8

// The things that a formula may hold.
const (
	OnSpace Dependence = 1 << iota
	OnTime
	OnState
	OnParameter
	OnSwitch // a comparison, or a function with a kink or a jump

	OnVariables = OnSpace | OnTime | OnState
)

// Dependences remembers the Dependence of each formula asked about. An entry for a
// variable overrides what its kind would give.
type Dependences map[Expr]Dependence

// Of returns what e holds.
func (known Dependences) Of(e Expr) Dependence {
	d, ok := known[e]
	if ok {
		return d
	}
	switch s := e.Symbol(); {
	case e.Op().IsPiecewise():
		d = OnSwitch
	case e.Op() != Variable:
	case s.Kind == Field, s.Kind == Global, s.Kind == Convolved:
		d = OnState
	case s.Kind == Parameter:
		d = OnParameter
	case s == T:
		d = OnTime
	default:
		d = OnSpace
	}
	for _, a := range e.Args() {
		d |= known.Of(a)
	}
	known[e] = d
	return d
}

// Any reports whether e holds any of d.
func (known Dependences) Any(e Expr, d Dependence) bool { return known.Of(e)&d != 0 }

// Only reports whether, of space, time and the state, e depends on just d.
func (known Dependences) Only(e Expr, d Dependence) bool { return known.Of(e)&OnVariables == d }
