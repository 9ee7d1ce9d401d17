package pde

import (
	"errors"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// MustParse is [Parse] for notebooks: a fault ends the cell with one message.
// Statements come in any order, and end at a semicolon or a line's end:
//
//	u_t = D*u_xx + r*u*(1 - u)     # an equation for each species
//	D = 0.1; r = 2                 # parameters
//	f(u) = u^2; z = x - 2*t        # functions and named expressions
//	x in [0, 10]; t in [0, 5]      # the domain; add y for a rectangle, z for a box
//	u(x,0) = exp(-x^2)             # the initial state
//	u(0,t) = 1; u_x(10,t) = 0      # a condition on each side, or: periodic x
//	u = 0 on boundary              # for the sides that have none, or: no flux
//	exact u = ...                  # a known solution, if any
//	r in [1, 4]                    # a family of problems, in place of r = 2
//	cells 256; tol 1e-3            # defaults for the solvers
//
// Formulas have + - * / ^, and a product needs its *. Derivatives are u_x, u_xx,
// u_xy, dx(D*u_x), lap(u) and div(D*grad(u)). There are the usual functions, pi,
// if(x < 1, a, b) and noise(). Less often needed:
//
//	spherical r; r in [0, 1]       # other coordinates, and their geometry
//	where x^2 + y^2 < 1            # a shape in the rectangle
//	u = 1 on y == 0 and x < 0.3    # a part of the boundary; u_n is the outward slope
//	0 = u_xx + exp(u)              # no time derivative; with no range for t, a steady state
//	c_t = -integral(u); c(0) = 1   # an unknown of time alone, which may be an end: x in [0, c]
//	data g(t) = "inlet.csv"        # a function from a table or a picture
//	u(x,0) = delta(x - 1)          # a point mass
//
// The manual has the rest, in docs/problem-text.md and docs/wider-problems.md.
func MustParse(text string) *Problem { return Must(Parse(text)) }

// MustSet is [Problem.Set] for notebooks.
func (p *Problem) MustSet(changes ...string) *Problem { return Must(p.Set(changes...)) }

// MustWith is [Problem.With] for notebooks.
func (p *Problem) MustWith(name string, value float64) *Problem { return Must(p.With(name, value)) }

// Must returns the result of a solve, or of any other call, in a notebook. An
// inaccurate result comes with a visible warning, and any other error ends the
// cell with one message. Outside a notebook such an error panics.
func Must[V any](v V, err error) V {
	if errors.Is(err, ErrInaccurate) {
		display.Warn(err.Error())
	} else if err != nil {
		display.Fail(err)
	}
	return v
}
