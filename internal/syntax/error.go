package syntax

import (
	"errors"
	"fmt"
	"strings"
)

// Limits on a text. Input past one is refused.
const (
	MaxBytes      = 4 << 20 // data included
	MaxNesting    = 200     // of brackets, and of names defined by other names
	MaxOperations = 100_000 // in all formulas
)

// ErrInput marks a fault in what a user gave.
var ErrInput = errors.New("bad input")

// An Error is a fault in problem text. It matches [ErrInput].
type Error struct {
	File         string // if the text was read from one
	Line, Column int    // from 1; columns count characters
	Message      string // the cause and a remedy
	Source       string // the line itself
}

// Error gives the place and the message, then the line with a mark under it.
func (e *Error) Error() string {
	const context = 70 // characters shown on each side of the mark
	line := []rune(strings.ReplaceAll(e.Source, "\t", " "))
	mark := min(e.Column-1, len(line))
	before := strings.TrimLeft(string(line[max(0, mark-context):mark]), " ")
	after := string(line[mark:min(len(line), mark+context)])
	text := fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	if e.File != "" {
		text = e.File + ": " + text
	}
	if before+after == "" {
		return text
	}
	return fmt.Sprintf("%s\n    %s%s\n    %*s", text, before, after, len([]rune(before))+1, "^")
}

// Unwrap returns [ErrInput].
func (e *Error) Unwrap() error { return ErrInput }

// A Position is a place in problem text.
type Position struct {
	Line, Column int
	Source       string // the whole line
}

// Failf abandons the work on a text; [Catch] turns that into an error.
func (at Position) Failf(format string, args ...any) {
	panic(&Error{Line: max(at.Line, 1), Column: max(at.Column, 1), Source: at.Source, Message: fmt.Sprintf(format, args...)})
}

// Catch, when deferred, stores the error of a [Position.Failf].
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}
