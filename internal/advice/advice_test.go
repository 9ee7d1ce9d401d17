package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/rdlab-go/rdlab"
)

// flagInProse matches a flag or a subcommand that follows a word.
var flagInProse = regexp.MustCompile(`\pL[,;:]? (\(?--[a-z][a-z-]*[^a-z_-]|\(rdlab [a-z])`)

// TestLibrariesNameFlagsOnlyThroughEither leaves out package kernel, which speaks of starting kernels and never in a cell.
func TestLibrariesNameFlagsOnlyThroughEither(t *testing.T) {
	fset := token.NewFileSet()
	err := fs.WalkDir(rdlab.Source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "kernel/") {
			return err
		}
		source, _ := rdlab.Source.ReadFile(path)
		file, err := parser.ParseFile(fset, path, source, 0)
		if err != nil {
			return err
		}
		var inspect func(ast.Node) bool
		inspect = func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "advice.Either" {
				ast.Inspect(call.Args[0], inspect)
				return false
			}
			if literal, ok := node.(*ast.BasicLit); ok && flagInProse.MatchString(literal.Value) {
				t.Errorf("%s: a cell has no flags, so use advice.Either in %s", fset.Position(literal.Pos()), literal.Value)
			}
			return true
		}
		ast.Inspect(file, inspect)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
