package pde

import (
	"fmt"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// Limits on a problem, beside those on its text. Input past one is refused.
const (
	maxSpecies    = 64
	maxFamily     = 8      // parameters given as a range
	maxPlaced     = 64     // conditions that are written with `on`
	maxDataPoints = 20_000 // in one species' initial data
)

// A TextError is a fault in problem text, with its File, Line, Column, Message and
// Source line. It matches [ErrInput].
type TextError = syntax.Error

// InputErrorf formats an error, as [fmt.Errorf] does, that matches [ErrInput].
func InputErrorf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }
