package pitfall

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
)

// declaredValues returns the expression that each constant and variable is declared with.
func declaredValues(file *ast.File, info *types.Info) map[types.Object]ast.Expr {
	values := map[types.Object]ast.Expr{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			for i, value := range node.Values[:min(len(node.Values), len(node.Names))] {
				values[info.Defs[node.Names[i]]] = value
			}
		case *ast.AssignStmt:
			for i, value := range node.Rhs[:min(len(node.Rhs), len(node.Lhs))] {
				if id, ok := node.Lhs[i].(*ast.Ident); ok {
					values[info.Defs[id]] = value
				}
			}
		}
	}
	delete(values, nil) // an assignment declares nothing
	return values
}

func is(t types.Type, kinds types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// truncatedDivision warns if a floating-point expression takes in a quotient of whole constants that has lost its remainder.
func (s *search) truncatedDivision(e ast.Expr) {
	if !is(s.TypeOf(e), types.IsFloat|types.IsComplex) {
		return
	}
	s.visitTerms(e, map[ast.Expr]bool{}, func(term *ast.BinaryExpr) {
		x, y := s.Types[term.X], s.Types[term.Y]
		if term.Op != token.QUO || x.Value == nil || y.Value == nil || !is(x.Type, types.IsInteger) || !is(y.Type, types.IsInteger) {
			return
		}
		if constant.Sign(constant.BinaryOp(x.Value, token.REM, y.Value)) == 0 {
			return
		}
		remedy := "float64(" + text(term.X) + ") / float64(" + text(term.Y) + ")"
		if decimal.MatchString(text(term.X)) && is(y.Type, types.IsUntyped) {
			remedy = text(term.X) + ".0 / " + text(term.Y)
		}
		s.warn(term, e, "%s is %v, because Go drops the remainder when it divides whole numbers. Write %s.",
			text(term), constant.BinaryOp(x.Value, token.QUO_ASSIGN, y.Value), remedy)
	})
}

// visitTerms visits the operations whose results flow into an expression: through
// arithmetic, conversions, min and max, and the names of whole numbers.
func (s *search) visitTerms(e ast.Expr, seen map[ast.Expr]bool, visit func(*ast.BinaryExpr)) {
	if seen[e] {
		return
	}
	seen[e] = true
	var parts []ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		visit(e)
		parts = []ast.Expr{e.X, e.Y}
	case *ast.UnaryExpr:
		parts = []ast.Expr{e.X}
	case *ast.CallExpr:
		if s.Types[e.Fun].IsType() || text(e.Fun) == "min" || text(e.Fun) == "max" {
			parts = e.Args
		}
	case *ast.Ident:
		if object := s.Uses[e]; s.values[object] != nil && is(object.Type(), types.IsInteger) {
			parts = []ast.Expr{s.values[object]}
		}
	}
	for _, part := range parts {
		s.visitTerms(part, seen, visit)
	}
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)$`)

// exclusiveOr warns of 10^3, which is a power in problem text but 9 in Go.
func (s *search) exclusiveOr(e ast.Expr) {
	power, ok := e.(*ast.BinaryExpr)
	if !ok || power.Op != token.XOR {
		return
	}
	base := power.X
	if product, ok := base.(*ast.BinaryExpr); ok { // 2*10^3 is (2*10)^3
		base = product.Y
	}
	exponent := power.Y
	if product, ok := exponent.(*ast.BinaryExpr); ok {
		exponent = product.X
	}
	if decimal.MatchString(text(base)) && decimal.MatchString(text(exponent)) {
		s.warn(e, e, "in Go, ^ is the exclusive or of bits. For a power, write math.Pow(%s, %s).", text(base), text(exponent))
	}
}
