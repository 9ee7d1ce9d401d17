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
//	exact u = ...                  # a known solution, if any
//	r in [1, 4]                    # a family of problems, in place of r = 2
//	cells 256; tol 1e-3            # defaults for the solvers
//
// Formulas have + - * / ^, and a product needs its *. Derivatives are u_x, u_xx,
// u_xy, dx(D*u_x) and lap(u). There are the usual functions, pi, if(x < 1, a, b)
// and noise(). The manual has the rest, in docs/problem-text.md.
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
