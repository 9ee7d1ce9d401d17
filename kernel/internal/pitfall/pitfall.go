// Package pitfall finds the Go in a cell that builds and runs, but does not do
// what a reader of mathematics or of Python expects.
package pitfall

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A search looks through one program.
type search struct {
	*types.Info
	fset     *token.FileSet
	values   map[types.Object]ast.Expr // what each name was declared as
	warned   map[any]bool              // variables and operations
	warnings []string
}

// Find returns warnings about the part of a type-checked program that comes from the cell with the given label.
// The program may lack some of the names that are remembered.
func Find(fset *token.FileSet, file *ast.File, info *types.Info, label string, remembered func(name string) bool) []string {
	s := search{Info: info, fset: fset, values: declaredValues(file, info), warned: map[any]bool{}}
	for _, decl := range file.Decls {
		function, _ := decl.(*ast.FuncDecl)
		inMain := function != nil && function.Recv == nil && function.Name.Name == "main" && function.Body != nil
		if inMain {
			s.lostDeclarations(function.Body, remembered)
		}
		for node := range ast.Preorder(decl) {
			if fset.Position(node.Pos()).Filename != label {
				continue
			}
			if e, ok := node.(ast.Expr); ok {
				s.truncatedDivision(e)
				s.exclusiveOr(e)
			} else if inMain {
				s.lostAssignment(node)
			}
		}
	}
	return s.warnings
}

// warn adds a warning about a subject, unless it has had one.
func (s *search) warn(subject any, at ast.Node, format string, args ...any) {
	if !s.warned[subject] {
		s.warned[subject] = true
		s.warnings = append(s.warnings, fmt.Sprintf("Line %d: ", s.fset.Position(at.Pos()).Line)+fmt.Sprintf(format, args...))
	}
}

// text returns an expression as Go, or dots if it takes several lines.
func text(e ast.Expr) string {
	var b strings.Builder
	if format.Node(&b, token.NewFileSet(), e) != nil || strings.Contains(b.String(), "\n") {
		return "..."
	}
	return b.String()
}

// lostAssignment warns of a change to a remembered variable, which the next cell initialises afresh.
func (s *search) lostAssignment(node ast.Node) {
	var targets []ast.Expr
	var value ast.Expr // if it replaces one variable whole
	switch node := node.(type) {
	case *ast.IncDecStmt:
		targets = []ast.Expr{node.X}
	case *ast.AssignStmt:
		targets = node.Lhs
		if _, whole := targets[0].(*ast.Ident); whole && len(targets) == 1 && node.Tok == token.ASSIGN {
			value = node.Rhs[0]
		}
	}
	for _, target := range targets {
		v := s.variableOf(target)
		if v == nil || v.Kind() != types.PackageVar {
			continue
		}
		declaration := v.Name() + " = ..."
		if value != nil && s.mentions(value, v) {
			declaration = v.Name() + "2 = " + text(value)
		} else if value != nil {
			declaration = v.Name() + " = " + text(value)
		}
		s.warn(v, node, "this change to %s ends with the cell, and later cells see %[1]s as it was declared. "+
			"For them, write above %%%% and any statement:\n    var %s\nFor this cell alone, make a copy with :=.", v.Name(), declaration)
	}
}

// lostDeclarations warns of a var or const in main that looks as if it replaced a remembered one.
func (s *search) lostDeclarations(main *ast.BlockStmt, remembered func(name string) bool) {
	for _, statement := range main.List {
		declaration, ok := statement.(*ast.DeclStmt)
		if !ok {
			continue
		}
		for _, spec := range declaration.Decl.(*ast.GenDecl).Specs {
			values, ok := spec.(*ast.ValueSpec)
			if !ok {
				continue
			}
			for _, id := range values.Names {
				if remembered(id.Name) {
					s.warn(id, id, "this %s is among the statements, so it ends with the cell, and later cells see the earlier %[1]s. "+
						"To replace that, move it above %%%% and any statement. For this cell alone, use :=.", id.Name)
				}
			}
		}
	}
}

// variableOf returns the program's own variable that a target such as v.field[i] is part of, if any.
func (s *search) variableOf(target ast.Expr) *types.Var {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		v, _ := s.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		return s.variableOf(e.X)
	case *ast.IndexExpr:
		return s.variableOf(e.X)
	case *ast.StarExpr:
		return s.variableOf(e.X)
	}
	return nil
}

func (s *search) mentions(e ast.Expr, object types.Object) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(e)), func(node ast.Node) bool {
		id, ok := node.(*ast.Ident)
		return ok && s.Uses[id] == object
	})
}
