package pde

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads problem text. A fault in it is reported as a [*TextError].
func Parse(text string) (_ *Problem, err error) {
	defer catch(&err)
	return build(parseStatements(text), &Problem{}), nil
}

// ParseFile reads problem text from a file.
func ParseFile(path string) (*Problem, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, InputErrorf("%w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxTextBytes+1))
	if err != nil {
		return nil, InputErrorf("%w", err)
	}
	p, err := Parse(string(text))
	if e, ok := errors.AsType[*TextError](err); ok {
		e.File = path
	}
	return p, err
}
