package pde

import (
	"fmt"
	"strings"
)

// Limits on a problem. Input past one is refused.
const (
	MaxTextBytes  = 4 << 20 // of problem text, data included
	MaxNesting    = 200     // of brackets, and of names defined by other names
	MaxOperations = 100_000 // in all formulas, with names and functions written out
	maxSpecies    = 64
	maxFamily     = 8      // parameters given as a range
	MaxDataPoints = 20_000 // in one species' initial data
)

// InputErrorf formats an error, as [fmt.Errorf] does, that matches [ErrInput].
func InputErrorf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

type inputError struct{ error }

func (e inputError) Unwrap() []error { return []error{e.error, ErrInput} }

// A TextError is a fault in problem text. It matches [ErrInput].
type TextError struct {
	File         string // if read by ParseFile
	Line, Column int    // from 1; columns count characters
	Message      string // the cause and a remedy
	Source       string // the line itself
}

// Error gives the place and the message, then the line with a mark under it.
func (e *TextError) Error() string {
	const reach = 70 // characters shown on each side of the mark
	line := []rune(strings.ReplaceAll(e.Source, "\t", " "))
	mark := min(e.Column-1, len(line))
	before := strings.TrimLeft(string(line[max(0, mark-reach):mark]), " ")
	after := string(line[mark:min(len(line), mark+reach)])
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
func (e *TextError) Unwrap() error { return ErrInput }

// A position is a place in problem text.
type position struct {
	line, column int
	source       string // the whole line
}

// failf abandons the parse; catch turns that into an error.
func (at position) failf(format string, args ...any) {
	panic(&TextError{Line: max(at.line, 1), Column: max(at.column, 1), Source: at.source, Message: fmt.Sprintf(format, args...)})
}

// catch, when deferred, stores the error of a failf.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *TextError:
		*err = r
	default:
		panic(r)
	}
}

// suggestion returns a remedy naming the known word that word may be a slip
// for, or "".
func suggestion(word string, known []string) string {
	best, least := "", 1
	if len(word) > 5 {
		least = 2
	}
	for _, k := range known {
		if len(word) > 40 || len(k) > 40 {
			continue
		}
		a, b := strings.ToLower(word), strings.ToLower(k)
		d := editDistance(a, b)
		if min(len(a), len(b)) >= 3 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) {
			d = min(d, 1)
		}
		if d < len(word) && (d < least || d == least && best == "") {
			best, least = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", best)
}

// editDistance counts the insertions, deletions and changes that turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
