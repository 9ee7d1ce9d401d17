package session

import (
	"context"
	"go/ast"
	gcimporter "go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/rdlab-go/rdlab/kernel/internal/cell"
)

// An importer reads the types of compiled packages, each once.
type importer struct {
	types.Importer
	fset *token.FileSet
}

// checked is what could be learnt of some sources, which may be unfinished or wrong.
type checked struct {
	*types.Info
	pkg   *types.Package
	fset  *token.FileSet
	files []*ast.File
}

// offset returns the place of a position in its source.
func (c checked) offset(p token.Pos) int { return c.fset.File(p).Offset(p) - len(cell.Header(nil)) }

// check type-checks sources against compiled packages. Of two declarations of a name, the first counts.
func (s *Session) check(ctx context.Context, written []cell.Import, sources ...string) checked {
	imports := s.importsFor(ctx, written, sources...)
	header := cell.Header(imports)
	own, _ := parser.ParseFile(token.NewFileSet(), "", cell.Header(nil)+sources[0], parser.ImportsOnly)
	for _, spec := range own.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		imports = append(imports, cell.Import{Path: path})
	}
	if slices.ContainsFunc(imports, s.lacksArchive) {
		s.noteArchives(s.listArchives(ctx, imports))
	}
	if s.importer == nil {
		fset := token.NewFileSet()
		open := func(path string) (io.ReadCloser, error) { return os.Open(s.archives[path]) }
		s.importer = &importer{gcimporter.ForCompiler(fset, "gc", open), fset}
	}

	c := checked{fset: s.importer.fset, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}}
	for _, source := range sources {
		// A cell's own imports come first, and so win over those inferred.
		file, _ := parser.ParseFile(c.fset, "", cell.Header(nil)+source, parser.AllErrors|parser.ParseComments)
		inferred, _ := parser.ParseFile(c.fset, "", header, 0)
		file.Decls = append(file.Decls, inferred.Decls...)
		c.files = append(c.files, file)
	}
	config := types.Config{Importer: s.importer, Error: func(error) {}}
	c.pkg, _ = config.Check("main", c.fset, c.files, c.Info)
	return c
}

// lacksArchive reports whether a package has yet to be compiled, or has left Go's cache.
func (s *Session) lacksArchive(imp cell.Import) bool {
	_, err := os.Stat(s.archives[imp.Path])
	return err != nil && imp.Path != "unsafe"
}
