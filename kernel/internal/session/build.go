package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/rdlab-go/rdlab/kernel/internal/cell"
)

// binary is the name of a cell's program in the scratch folder.
const binary = "cell"

// build compiles a program. If it imports from a module that is not there yet, that is fetched.
func (s *Session) build(ctx context.Context, imports []cell.Import, program string, out *output) error {
	if err := s.write("main.go", cell.Header(imports)+program); err != nil {
		return err
	}
	if s.buildDirectly(ctx, imports) {
		return nil
	}
	args := slices.Concat([]string{"build", "-o", binary}, s.goflags, []string{"."})
	_, err := s.goCommand(ctx, args...)
	if err != nil && strings.Contains(err.Error(), "\tgo get ") {
		if err = s.fetch(ctx, out); err == nil {
			_, err = s.goCommand(ctx, args...)
		}
	}
	if err != nil {
		return s.explain(err.Error())
	}
	return nil
}

// buildDirectly is a quicker go build for the usual cell, and reports whether it
// succeeded. The go command spends a third of a build on checking the imported
// packages and on stamping the result. Here the compiler and the linker start at
// once, on the packages of earlier builds, while go checks that those are current.
func (s *Session) buildDirectly(ctx context.Context, imports []cell.Import) bool {
	paths := []string{"runtime"}
	for _, imp := range imports {
		paths = append(paths, imp.Path)
	}
	// Other systems need more flags, and a cell that asks for its build information gets all of it.
	if s.custom || len(s.goflags) > 0 || runtime.GOOS != "linux" || slices.Contains(paths, "runtime/debug") {
		return false
	}
	var listing string
	var err error
	var checking sync.WaitGroup
	checking.Go(func() {
		listing, err = s.goCommand(ctx, append([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}", "--"}, paths...)...)
	})
	built := s.compileAndLink(ctx)
	if checking.Wait(); err != nil {
		return false
	}
	current := true
	for line := range strings.SplitSeq(listing, "\n") {
		if path, archive, _ := strings.Cut(line, "="); s.archives[path] != archive {
			s.archives[path], current = archive, false
		}
	}
	if current {
		return built
	}
	return s.compileAndLink(ctx)
}

// stamp is what debug.ReadBuildInfo finds in a program built directly, between the markers that it strips.
const stamp = "0w\xaf\f\x92t\b\x02A\xe1\xc1\a\xe6\xd6\x18\xe6" +
	"path\tcell\nbuild\tCGO_ENABLED=0\nbuild\tGOARCH=" + runtime.GOARCH + "\nbuild\tGOEXPERIMENT=simd\nbuild\tGOOS=linux\n" +
	"\xf92C1\x86\x18 r\x00\x82B\x10A\x16\xd8\xf2"

func (s *Session) compileAndLink(ctx context.Context) bool {
	var config strings.Builder
	for path, archive := range s.archives {
		fmt.Fprintf(&config, "packagefile %s=%s\n", path, archive)
	}
	err := errors.Join(s.write("importcfg", config.String()), s.write("linkcfg", fmt.Sprintf("%smodinfo %q\n", &config, stamp)))
	if err == nil {
		_, err = s.tooling(ctx, s.tool.Tool("compile"), "-p=main", "-complete", "-dwarf=false", "-pack", "-importcfg=importcfg", "-o=main.a", "main.go")
	}
	if err == nil {
		_, err = s.tooling(ctx, s.tool.Tool("link"), "-s", "-w", "-importcfg=linkcfg", "-o="+binary, "main.a")
	}
	return err == nil
}

func (s *Session) write(name, text string) error {
	return os.WriteFile(filepath.Join(s.scratch.Dir, name), []byte(text), 0o600)
}

// fetch adds the modules that main.go imports from.
func (s *Session) fetch(ctx context.Context, out *output) error {
	out.write(stderr, []byte("fetching modules\n"))
	_, err := s.goCommand(ctx, "get", ".")
	return err
}

func (s *Session) goCommand(ctx context.Context, args ...string) (string, error) {
	return s.tooling(ctx, s.tool.Go(), args...)
}

// tooling runs a part of the toolchain in the cells' module. Its error is what that printed.
func (s *Session) tooling(ctx context.Context, program string, args ...string) (string, error) {
	var result, messages bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.scratch.Dir, &result, &messages
	cmd.Env = slices.Concat(s.env, []string{"GOTMPDIR=" + s.scratch.Dir})
	err := s.scratch.Run(ctx, cmd, syscall.SIGKILL, patience)
	if err != nil && messages.Len() > 0 {
		err = errors.New(messages.String())
	}
	return result.String(), err
}
