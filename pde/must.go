package pde

import (
	"errors"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// MustParse is [Parse] for notebooks: a fault ends the cell with one message.
func MustParse(text string) *Problem { return must(Parse(text)) }

// MustSet is [Problem.Set] for notebooks.
func (p *Problem) MustSet(changes ...string) *Problem { return must(p.Set(changes...)) }

// MustWith is [Problem.With] for notebooks.
func (p *Problem) MustWith(name string, value float64) *Problem { return must(p.With(name, value)) }

// Must returns the result of a solve. An inaccurate one comes with a visible
// warning, and any other error ends the cell with one message.
func Must[S Solution](s S, err error) S {
	if errors.Is(err, ErrInaccurate) {
		display.Warn(err.Error())
		return s
	}
	return must(s, err)
}

func must[V any](v V, err error) V {
	if err != nil {
		display.Fail(err)
	}
	return v
}
