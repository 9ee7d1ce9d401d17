package session

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

// showLast returns a program's source, changed to show the value of the
// expression that ends main, if there is one. As in IPython, a semicolon hides it.
func (s *Session) showLast(typed checked, source string) string {
	var last *ast.ExprStmt
	for _, d := range typed.files[0].Decls {
		if f, ok := d.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "main" {
			last, _ = f.Body.List[len(f.Body.List)-1].(*ast.ExprStmt)
		}
	}
	if last == nil {
		return source
	}
	from, to := typed.offset(last.Pos()), typed.offset(last.End())
	results := resultsOf(typed, last.X)
	if len(results) == 0 {
		return source
	}
	names, shows := make([]string, len(results)), make([]string, len(results))
	for i, t := range results {
		names[i] = fmt.Sprint("_value", i)
		shows[i] = strings.ReplaceAll(s.show(t), "$", names[i])
	}
	show := strings.Join(shows, "; ")
	_, isCall := ast.Unparen(last.X).(*ast.CallExpr)
	switch end := len(results) - 1; {
	case strings.HasPrefix(strings.TrimLeft(source[to:], " \t"), ";"):
		show = strings.Repeat("_, ", end) + "_ = " + strings.Join(names, ", ")
	case isCall && types.Identical(results[end], types.Universe.Lookup("error").Type()):
		show = fmt.Sprintf("if %s != nil { _fmt.Fprintln(_os.Stderr, %[1]s) } else { %s }", names[end], strings.Join(shows[:end], "; "))
	}
	at := typed.fset.Position(last.Pos())
	return fmt.Sprintf("%s%s := /*line :%d:%d*/%s; %s%s",
		source[:from], strings.Join(names, ", "), at.Line, max(at.Column, 1), source[from:to], show, source[to:])
}

// writer matches the functions that return a count of bytes, which nobody asks to see.
var writer = regexp.MustCompile(`^(Print|Fprint|Write|Copy)`)

// resultsOf returns the types of an expression's values.
func resultsOf(typed checked, e ast.Expr) (results []types.Type) {
	value := typed.Types[e]
	if !value.IsValue() {
		return nil
	}
	tuple, ok := value.Type.(*types.Tuple)
	if !ok {
		return []types.Type{value.Type}
	}
	for v := range tuple.Variables() {
		results = append(results, v.Type())
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		_, isCount := results[0].(*types.Basic)
		if callee, ok := call.Fun.(*ast.SelectorExpr); ok && isCount && writer.MatchString(callee.Sel.Name) {
			return nil
		}
	}
	return results
}

// show returns a statement that shows $, a variable of a type. The choice is
// made here so that a cell links package chart only if it has something to draw.
func (s *Session) show(t types.Type) string {
	const plain = `_fmt.Printf("%+v\n", $)`
	member, _, _ := types.LookupFieldOrMethod(t, true, nil, "Show")
	method, _ := member.(*types.Func)
	var rich string
	switch {
	case method != nil && method.Signature().Params().Len() == 0:
		rich = "$.Show()"
	case types.Identical(t, types.NewPointer(s.pdeType("Problem"))):
		rich = "_chart.Problem($).Show()"
	case types.IsInterface(s.pdeType("Solution")) && types.AssignableTo(t, s.pdeType("Solution")):
		rich = "_chart.Overview($).Show()"
	default:
		return plain
	}
	if _, pointer := t.Underlying().(*types.Pointer); pointer || types.IsInterface(t) {
		return "if $ == nil { " + plain + " } else { " + rich + " }"
	}
	return rich
}

// pdeType returns a type of package pde. If that has not been compiled, no value has the type.
func (s *Session) pdeType(name string) types.Type {
	pde, err := s.importer.Import(s.tool.Module + "/pde")
	if err != nil {
		return types.Typ[types.Invalid]
	}
	return pde.Scope().Lookup(name).Type()
}
