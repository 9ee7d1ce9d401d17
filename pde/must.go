package pde

import (
	"errors"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// MustParse is [Parse] for notebooks: a fault ends the cell with one message.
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
