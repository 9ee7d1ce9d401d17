package pde

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// Parse reads problem text. A fault in it is reported as a [*TextError].
func Parse(text string) (*Problem, error) {
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	return new(Problem).rebuild(statements)
}

// ParseFile reads problem text from a file.
func ParseFile(path string) (*Problem, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, InputErrorf("%w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), syntax.MaxBytes+1))
	if err != nil {
		return nil, InputErrorf("%w", err)
	}
	p, err := Parse(string(text))
	if e, ok := errors.AsType[*TextError](err); ok {
		e.File = path
	}
	return p, err
}

// PlainName returns a name as problems hold it, with Greek letters spelled out
// and subscripts lowered: ρ₀ is rho0, and uₓₓ is u_xx.
func PlainName(name string) string { return syntax.PlainName(name) }
