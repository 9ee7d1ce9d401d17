package pitfall

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

const earlier = `package main
type options struct{ tol float64; cells []int }
func with(float64) int { return 0 }
const half, seven = 1 / 2, 7
var old float64 = 1 / 3
var n int
var o options
func count() { n++ }
//line this:1:1
`

func TestFind(t *testing.T) {
	for body, want := range map[string]string{
		"with(1/2)":                           "1 / 2 is 0, because Go drops the remainder when it divides whole numbers. Write 1.0 / 2.",
		"with(-(3/2) * old)":                  "3 / 2 is 1",
		"with(1/2*0.5)":                       "1 / 2 is 0",
		"with(seven/2)":                       "float64(seven) / float64(2)",
		"with(half); with(half)":              "1 / 2 is 0",
		"with(max(1/2, old))":                 "1 / 2 is 0",
		"mu := 1/4; with(float64(mu + 1))":    "1 / 4 is 0",
		"_ = options{tol: 1/1000}":            "1 / 1000 is 0",
		"_ = []float64{1, 2/3}":               "2 / 3 is 0",
		"with(2*10^-3)":                       "math.Pow(10, -3)",
		"n = with(float64(n))":                "var n2 = with(float64(n))",
		"var n = 2; _ = n":                    "later cells see the earlier n",
		"var m = 2; _ = m":                    "",
		"n = 3; n = 4":                        "var n = 3",
		"for range 2 { n++ }":                 "this change to n ",
		"o.cells[0] = 1":                      "this change to o ",
		"with(1.0/2 + 1/2.0 + 4/2 + old)":     "",
		"with(float64(1)/2 + float64(n/2))":   "",
		"with([]float64{1}[1/2])":             "",
		"with(float64(len(make([]int,7/2))))": "",
		"_ = 7/2 + n^1 + 0x10^3":              "",
		"o := o; o.tol = 1; n := 1; n++":      "",
		"count()":                             "",
	} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", earlier+"func main() {"+body+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
		if _, err := new(types.Config).Check("main", fset, []*ast.File{file}, info); err != nil {
			t.Fatal(err)
		}
		if got := Find(fset, file, info, "this", func(name string) bool { return name == "n" }); len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s draws %q, want %q", body, got, want)
		}
	}
}
