package pde

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdlab-go/rdlab/internal/syntax"
)

// Parse reads problem text, and any files that it names from the working
// directory. A fault in it is reported as a [*TextError].
func Parse(text string) (*Problem, error) { return parseIn("", text) }

func parseIn(folder, text string) (*Problem, error) {
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil, err
	}
	if err := readFiles(statements, folder); err != nil {
		return nil, err
	}
	return (&Problem{folder: folder}).rebuild(statements)
}

// ParseFile reads problem text from a file, and any files that it names from beside it.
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
	p, err := parseIn(filepath.Dir(path), string(text))
	if e, ok := errors.AsType[*TextError](err); ok {
		e.File = path
	}
	return p, err
}

// PlainName returns a name as problems hold it, with Greek letters spelled out
// and subscripts lowered: ρ₀ is rho0, and uₓₓ is u_xx.
func PlainName(name string) string { return syntax.PlainName(name) }
