package cell

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// Label returns the file name under which errors and stack traces report a cell.
// Cells that Jupyter does not count share the count before them, and differ in repeat.
func Label(count, repeat int) string {
	if repeat > 0 {
		return fmt.Sprintf("Cell[%d.%d]", count, repeat)
	}
	return fmt.Sprintf("Cell[%d]", count)
}

// LabelPattern is a regular expression for a [Label].
const LabelPattern = `Cell\[[\d.]+\]`

// An Import is an import that a cell wrote or that its code implies.
type Import struct {
	Name string // as used in code, or "_" or "."
	Path string
}

// A Cell is the Go part of a cell.
type Cell struct {
	Imports []Import // Name is empty where the cell gave none
	Locals  []string // the names that main declares, which end with it
	label   string
	decls   []decl
	main    string
}

// Empty reports whether the cell holds no Go at all.
func (c *Cell) Empty() bool { return len(c.Imports) == 0 && len(c.decls) == 0 && c.main == "" }

// HasBody reports whether the cell has statements outside any function of its own.
func (c *Cell) HasBody() bool { return strings.Contains(c.main, openMain) }

// A decl is a declaration that is remembered as a whole.
type decl struct {
	kind  token.Token // TYPE, CONST, VAR or FUNC
	text  string      // with line directives that point into its cell
	names []name

	label               string // of its cell
	firstLine, lastLine int
}

type name struct {
	key    string
	offset int // of the identifier in the text
}

// Parse reads the source that [Split] returned for the cell with the given [Label].
func Parse(source, label string) (*Cell, error) {
	r := reader{fset: token.NewFileSet(), text: fmt.Sprintf("package main\n//line %s:1:1\n%s\n", label, source)}
	r.cell.label = label
	file, err := parser.ParseFile(r.fset, "", r.text, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, list[0]
	} else if err != nil {
		return nil, err
	}
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if err := r.function(d); err != nil {
				return nil, err
			}
		case *ast.GenDecl:
			r.general(d)
		}
	}
	return &r.cell, nil
}

type reader struct {
	fset *token.FileSet
	text string
	cell Cell
}

func (r *reader) offset(p token.Pos) int { return r.fset.PositionFor(p, false).Offset }

// quote returns the text from one position to another, after a line directive.
func (r *reader) quote(from, to token.Pos) string {
	at := r.fset.Position(from)
	return fmt.Sprintf("\n//line %s:%d:%d\n%s", at.Filename, at.Line, max(at.Column, 1), r.text[r.offset(from):r.offset(to)])
}

// declare makes a declaration of prefix and the text between two positions, which holds the identifiers.
func (r *reader) declare(kind token.Token, prefix string, from, to token.Pos, idents ...*ast.Ident) decl {
	d := decl{kind: kind, text: prefix + r.quote(from, to),
		label: r.cell.label, firstLine: r.fset.Position(from).Line, lastLine: r.fset.Position(to).Line}
	for _, id := range idents {
		if id.Name != "_" {
			d.names = append(d.names, name{id.Name, len(d.text) - (r.offset(to) - r.offset(id.Pos()))})
		}
	}
	return d
}

func start(doc *ast.CommentGroup, node ast.Node) token.Pos {
	if doc != nil && !strings.HasPrefix(doc.List[0].Text, "//line ") {
		return doc.Pos()
	} else if doc != nil && len(doc.List) > 1 {
		return doc.List[1].Pos()
	}
	return node.Pos()
}

func (r *reader) function(f *ast.FuncDecl) error {
	d := r.declare(token.FUNC, "", start(f.Doc, f), f.End(), f.Name)
	switch {
	case f.Name.Name == "_":
		return nil
	case f.Recv != nil:
		d.names[0].key = receiver(f.Recv) + "~" + f.Name.Name
	case f.Name.Name == "main" && r.cell.main != "":
		return fmt.Errorf("%s: a second main; use either %%%% or func main", r.fset.Position(f.Pos()))
	case f.Name.Name == "main":
		r.cell.main, r.cell.Locals = d.text, locals(f.Body)
		return nil
	case strings.HasPrefix(f.Name.Name, "init_"):
		d.rename(d.names[0], "init")
	}
	r.cell.decls = append(r.cell.decls, d)
	return nil
}

// locals returns the names that a function's outermost statements declare.
func locals(body *ast.BlockStmt) (names []string) {
	if body == nil {
		return nil
	}
	for _, statement := range body.List {
		ast.Inspect(statement, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.DeclStmt, *ast.GenDecl:
				return true
			case *ast.TypeSpec:
				names = append(names, node.Name.Name)
			case *ast.ValueSpec:
				for _, id := range node.Names {
					names = append(names, id.Name)
				}
			case *ast.AssignStmt:
				for _, target := range node.Lhs {
					if id, ok := target.(*ast.Ident); ok && node.Tok == token.DEFINE {
						names = append(names, id.Name)
					}
				}
			}
			return false
		})
	}
	return names
}

// receiver returns T for the receivers T, *T, T[E] and *T[K, V].
func receiver(fields *ast.FieldList) string {
	if len(fields.List) > 0 {
		for node := range ast.Preorder(fields.List[0].Type) {
			if id, ok := node.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

func (r *reader) general(g *ast.GenDecl) {
	var constants []*ast.Ident
	for _, spec := range g.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			var imp Import
			imp.Path, _ = strconv.Unquote(spec.Path.Value)
			if spec.Name != nil {
				imp.Name = spec.Name.Name
			}
			r.cell.Imports = append(r.cell.Imports, imp)
		case *ast.TypeSpec:
			r.add(r.declare(token.TYPE, comment(g.Doc, spec.Doc)+"type", spec.Pos(), spec.End(), spec.Name))
		case *ast.ValueSpec:
			if g.Tok == token.CONST {
				constants = append(constants, spec.Names...)
			} else {
				r.variables(comment(g.Doc, spec.Doc)+"var", spec)
			}
		}
	}
	if len(constants) > 0 { // a block stays together, for iota
		r.add(r.declare(token.CONST, "", start(g.Doc, g), g.End(), constants...))
	}
}

// comment returns the comments again as Go, so that Shift-Tab can show them.
func comment(groups ...*ast.CommentGroup) string {
	var text string
	for _, group := range groups {
		for line := range strings.Lines(group.Text()) {
			text += "// " + line
		}
	}
	return text
}

// variables declares each variable on its own, unless they share one call.
func (r *reader) variables(prefix string, spec *ast.ValueSpec) {
	if len(spec.Values) > 0 && len(spec.Values) != len(spec.Names) {
		r.add(r.declare(token.VAR, prefix, spec.Pos(), spec.End(), spec.Names...))
		return
	}
	for i, id := range spec.Names {
		d := r.declare(token.VAR, prefix, id.Pos(), id.End(), id)
		if spec.Type != nil {
			at := r.fset.Position(spec.Type.Pos())
			d.text += fmt.Sprintf(" /*line %s:%d:%d*/%s", at.Filename, at.Line, max(at.Column, 1),
				r.text[r.offset(spec.Type.Pos()):r.offset(spec.Type.End())])
		}
		if len(spec.Values) > 0 {
			d.text += " =" + r.quote(spec.Values[i].Pos(), spec.Values[i].End())
		}
		d.lastLine = r.fset.Position(spec.End()).Line
		r.add(d)
	}
}

var lineDirective = regexp.MustCompile(`(\n//|/\*)line ` + LabelPattern + `:\d+:\d+`)

// add keys a nameless declaration by its text, so that running its cell again adds no copy.
func (r *reader) add(d decl) {
	if len(d.names) == 0 {
		d.names = []name{{key: blankPrefix + lineDirective.ReplaceAllString(d.text, "")}}
	}
	r.cell.decls = append(r.cell.decls, d)
}

// rename overwrites an identifier with a shorter one, keeping all positions.
func (d *decl) rename(n name, to string) {
	d.text = d.text[:n.offset] + to + strings.Repeat(" ", len(n.key)-len(to)) + d.text[n.offset+len(n.key):]
}
