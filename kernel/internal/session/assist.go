package session

import (
	"context"
	"go/ast"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/kernel/internal/cell"
	"golang.org/x/tools/go/types/typeutil"
)

// marker stands for the name at the cursor while a cell is type-checked.
const marker = "ǂcursor"

var (
	nameBefore = regexp.MustCompile(`[\pL\pN_]*$`)
	nameAfter  = regexp.MustCompile(`^[\pL\pN_]*`)
)

// Complete returns the names that could stand at a byte offset of a cell, and
// the offset from which they replace what is typed.
func (s *Session) Complete(ctx context.Context, text string, cursor int) (matches []string, start int) {
	prefix := nameBefore.FindString(text[:cursor])
	start = cursor - len(prefix)
	for name := range s.visible(ctx, text, start) {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix)) {
			matches = append(matches, name)
		}
	}
	slices.Sort(matches)
	return matches, start
}

// Inspect returns the declaration and documentation of the name at a byte
// offset of a cell, or else of the function whose arguments the offset is in.
func (s *Session) Inspect(ctx context.Context, text string, cursor int) string {
	for _, at := range []int{cursor, openParenthesis(text[:cursor])} {
		start := at - len(nameBefore.FindString(text[:at]))
		name := nameAfter.FindString(text[start:])
		if name == "" {
			continue
		}
		if object := s.visible(ctx, text, start)[name]; object != nil {
			return s.describe(ctx, object)
		}
	}
	return ""
}

// openParenthesis returns the offset of the last one that is not closed, or else len(text).
func openParenthesis(text string) int {
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == ')' {
			depth++
		} else if text[i] == '(' {
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(text)
}

// A checker type-checks unfinished cells against compiled packages. It serves until the next execution.
type checker struct {
	fset     *token.FileSet
	importer types.Importer

	// Of the latest check.
	ctx   context.Context
	files []*ast.File
}

func (s *Session) check(ctx context.Context, source string) (*types.Package, *types.Info) {
	if s.checker == nil {
		s.checker = &checker{fset: token.NewFileSet()}
		s.checker.importer = importer.ForCompiler(s.checker.fset, "gc", func(path string) (io.ReadCloser, error) {
			file, err := s.goCommand(s.checker.ctx, "list", "-export", "-f", "{{.Export}}", "--", path)
			if err != nil {
				return nil, err
			}
			return os.Open(strings.TrimSuffix(file, "\n"))
		})
	}
	c := s.checker
	sources := []string{source, s.memory.Declarations()} // of two declarations the first counts
	header := cell.Header(s.importsFor(ctx, s.memory.Imports, sources...))
	c.ctx, c.files = ctx, nil
	for _, source := range sources {
		// A cell's own imports come first, and so win over those inferred.
		file, _ := parser.ParseFile(c.fset, "", cell.Header(nil)+source, parser.AllErrors|parser.ParseComments)
		imports, _ := parser.ParseFile(c.fset, "", header, 0)
		file.Decls = append(file.Decls, imports.Decls...)
		c.files = append(c.files, file)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: c.importer, Error: func(error) {}}
	pkg, _ := config.Check("main", c.fset, c.files, info)
	return pkg, info
}

// visible returns, by name, the objects that the name starting at an offset could denote.
func (s *Session) visible(ctx context.Context, text string, start int) map[string]types.Object {
	name := nameAfter.FindString(text[start:])
	_, source := cell.Split(text[:start] + marker + text[start+len(name):])
	pkg, info := s.check(ctx, source)
	objects := map[string]types.Object{}
	add := func(o types.Object) {
		if objects[o.Name()] == nil && (o.Exported() || o.Pkg() == pkg || o.Pkg() == nil) &&
			o.Name() != marker && o.Name() != cell.FlagPackage {
			objects[o.Name()] = o
		}
	}
	addScope := func(scope *types.Scope) {
		for _, name := range scope.Names() {
			add(scope.Lookup(name))
		}
	}
	isMarker := func(e ast.Node) bool {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			e = pair.Key
		}
		id, ok := e.(*ast.Ident)
		return ok && id.Name == marker
	}
	for node := range ast.Preorder(s.checker.files[0]) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if !isMarker(node.Sel) {
				continue
			}
			id, _ := node.X.(*ast.Ident)
			if imported, ok := info.Uses[id].(*types.PkgName); ok {
				addScope(imported.Imported().Scope())
			} else if t := info.TypeOf(node.X); t != nil {
				for _, method := range typeutil.IntuitiveMethodSet(t, nil) {
					add(method.Obj())
				}
				addFields(t, add, 0)
			}
			return objects
		case *ast.CompositeLit:
			if t := info.TypeOf(node.Type); t != nil && slices.ContainsFunc(node.Elts, func(e ast.Expr) bool { return isMarker(e) }) {
				addFields(t, add, 0)
			}
		case *ast.Ident:
			if !isMarker(node) {
				continue
			}
			for scope := pkg.Scope().Innermost(node.Pos()); scope != nil; scope = scope.Parent() {
				addScope(scope)
			}
			for name := range s.nearPackages(ctx) {
				if token.IsIdentifier(name) {
					add(types.NewPkgName(token.NoPos, pkg, name, types.NewPackage(s.packages.near[name][0].path, name)))
				}
			}
		}
	}
	return objects
}

// addFields adds a struct's fields, and those promoted from the structs it embeds.
func addFields(t types.Type, add func(types.Object), depth int) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if fields, ok := t.Underlying().(*types.Struct); ok && depth < 4 { // a struct may embed a pointer to itself
		for field := range fields.Fields() {
			if add(field); field.Embedded() {
				defer addFields(field.Type(), add, depth+1)
			}
		}
	}
}

// describe returns an object's declaration and comment.
func (s *Session) describe(ctx context.Context, object types.Object) string {
	declaration := types.ObjectString(object, func(p *types.Package) string {
		if p.Name() == "main" {
			return ""
		}
		return p.Name()
	})
	if imported, ok := object.(*types.PkgName); ok {
		doc, _ := s.goCommand(ctx, "list", "-e", "-find", "-f", "{{.Doc}}", "--", imported.Imported().Path())
		return strings.TrimSpace(declaration + "\n\n" + doc)
	}
	// Compiled packages keep the file and line of a declaration, but not its comment.
	fset, files := s.checker.fset, s.checker.files
	at := fset.PositionFor(object.Pos(), false)
	if at.Filename != "" {
		fset = token.NewFileSet()
		file, err := parser.ParseFile(fset, strings.Replace(at.Filename, "$GOROOT", s.tool.Root, 1), nil, parser.ParseComments)
		if err != nil {
			return declaration
		}
		files = []*ast.File{file}
	}
	var doc string
	for _, file := range files {
		ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
			id, ok := node.(*ast.Ident)
			if !ok || id.Name != object.Name() || fset.PositionFor(id.Pos(), false).Line != at.Line || doc != "" {
				return true
			}
			var own, shared *ast.CommentGroup
			if group, ok := stack[max(len(stack)-2, 0)].(*ast.GenDecl); ok {
				shared = group.Doc
			}
			switch parent := stack[len(stack)-1].(type) {
			case *ast.FuncDecl:
				own = parent.Doc
			case *ast.Field:
				own, shared = parent.Doc, parent.Comment
			case *ast.ValueSpec:
				own = parent.Doc
			case *ast.TypeSpec:
				own = parent.Doc
				if at.Filename != "" { // as written, with the comments of its fields
					declaration = "type " + exportedSource(fset, parent)
				}
			}
			doc = shared.Text() + own.Text()
			return true
		})
	}
	return strings.TrimSpace(declaration + "\n\n" + doc)
}

// exportedSource prints a type without its unexported fields.
func exportedSource(fset *token.FileSet, spec *ast.TypeSpec) string {
	bare := *spec
	bare.Doc = nil
	if s, ok := spec.Type.(*ast.StructType); ok {
		s.Fields.List = slices.DeleteFunc(s.Fields.List, func(f *ast.Field) bool {
			return len(f.Names) > 0 && !f.Names[0].IsExported()
		})
	}
	var text strings.Builder
	format.Node(&text, fset, &bare)
	return text.String()
}
