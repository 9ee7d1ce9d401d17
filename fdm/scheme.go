package fdm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/fdm/internal/run"
	"github.com/rdlab-go/rdlab/internal/ode"
)

// A Scheme is a way to step in time.
type Scheme string

// The schemes.
const (
	Auto          Scheme = ""
	Euler         Scheme = "euler"          // explicit, order 1, fixed steps
	CrankNicolson Scheme = "crank-nicolson" // implicit, order 2, fixed steps
	RK4           Scheme = "rk4"            // explicit, order 4, fixed steps
	RK45          Scheme = "rk45"           // the explicit pair of Dormand and Prince, adaptive
	BDF           Scheme = "bdf"            // implicit, orders 1 to 5, adaptive
	ETDRK4        Scheme = "etdrk4"         // exponential, order 4, fixed steps, for the Spectral order
)

// A schemeEntry is all that is known of a Scheme.
type schemeEntry struct {
	name   Scheme
	fixed  bool // Its steps have the length Dt.
	method run.Method
}

var schemes = []schemeEntry{
	{Auto, false, run.Automatic},
	{Euler, true, run.Method{Explicit: ode.Euler}},
	{CrankNicolson, true, run.Method{Implicit: ode.NewTrapezoid}},
	{RK4, true, run.Method{Explicit: ode.RK4}},
	{ETDRK4, true, run.Method{}}, // The spectral method has its own steppers.
	{RK45, false, run.Method{Explicit: ode.DormandPrince}},
	{BDF, false, run.Method{Implicit: ode.NewBDF}},
}

// entry returns the zero entry for a scheme that is not known.
func (s Scheme) entry() (e schemeEntry, known bool) {
	if i := slices.IndexFunc(schemes, func(e schemeEntry) bool { return e.name == s }); i >= 0 {
		return schemes[i], true
	}
	return schemeEntry{}, false
}

func (s Scheme) fixed() bool {
	e, _ := s.entry()
	return e.fixed
}

func (s Scheme) method() run.Method {
	e, _ := s.entry()
	return e.method
}

// schemeNames lists the schemes for a message.
func schemeNames() string {
	var names []string
	for _, e := range schemes {
		names = append(names, string(cmp.Or(e.name, "auto")))
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
