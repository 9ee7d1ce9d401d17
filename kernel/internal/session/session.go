// Package session executes the cells of one notebook for the built-in kernel:
// it runs their commands, builds their programs and relays their output.
package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdlab-go/rdlab/kernel/internal/cell"
	"github.com/rdlab-go/rdlab/kernel/internal/gotool"
)

// patience is how long an interrupted process may take to stop by itself.
const patience = 2 * time.Second

// A Session is the state of a notebook. It serves one call at a time.
type Session struct {
	tool     *gotool.Toolchain
	scratch  *gotool.Scratch // holds the cells' module
	env      []string
	goflags  []string
	memory   cell.Memory
	cells    map[string]string // texts by label, for quoting in errors
	packages packages
	checker  *checker
	archives map[string]string // compiled packages, by path, as of the latest build
	custom   bool              // builds have settings that only go build knows how to apply
}

// New starts a session. Close it to remove its files.
func New(tool *gotool.Toolchain) (*Session, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	scratch, err := gotool.NewScratch()
	if err != nil {
		return nil, err
	}
	s := &Session{tool: tool, scratch: scratch, cells: map[string]string{}, archives: map[string]string{}, custom: tool.Cgo,
		env: slices.Concat(tool.Env, []string{"GONB_DIR=" + dir, "GONB_TMP_DIR=" + scratch.Dir})}
	if err := tool.WriteModule(scratch.Dir); err != nil {
		scratch.Close()
		return nil, err
	}
	return s, nil
}

// Close removes the session's files.
func (s *Session) Close() error { return s.scratch.Close() }

// Execute runs the cell that has the given execution count. Ending ctx interrupts it.
func (s *Session) Execute(ctx context.Context, text string, count int, sink Sink) error {
	s.cells[cell.Label(count)], s.checker = text, nil
	out := newOutput(sink)
	defer out.close()
	err := s.execute(ctx, text, count, out)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func (s *Session) execute(ctx context.Context, text string, count int, out *output) error {
	commands, source := cell.Split(text)
	var args []string
	for _, command := range commands {
		if err := s.command(ctx, command, &args, out); err != nil {
			return err
		}
	}
	c, err := cell.Parse(source, count)
	if err != nil {
		return s.explain(err.Error())
	} else if c.Empty() {
		return nil
	}
	if err := s.nameImports(ctx, c.Imports, out); err != nil {
		return err
	}
	memory := s.memory.With(c)
	program := memory.Program()
	if err := s.build(ctx, s.importsFor(ctx, memory.Imports, program), program, out); err != nil {
		return err
	}
	s.memory = memory
	return s.run(ctx, exec.Command(filepath.Join(s.scratch.Dir, binary), args...), out, true)
}

var position = regexp.MustCompile(`^\S*(Cell\[\d+\]):(\d+):(\d+): (.*)`)

// explain rewrites the compiler's messages to name cell and line, and quotes the line.
func (s *Session) explain(messages string) error {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(messages), "\n") {
		m := position.FindStringSubmatch(line)
		if m == nil {
			if !strings.HasPrefix(line, "# ") {
				lines = append(lines, line)
			}
			continue
		}
		source := strings.Split(s.cells[m[1]], "\n")
		row, _ := strconv.Atoi(m[2])
		column, _ := strconv.Atoi(m[3])
		if row > len(source) { // the brace that closes %%
			row, column = len(source), len(source[len(source)-1])+1
		}
		quoted := source[max(row, 1)-1]
		indent := []rune(quoted[:min(max(column, 1)-1, len(quoted))])
		for i, r := range indent {
			if r != '\t' {
				indent[i] = ' '
			}
		}
		lines = append(lines, fmt.Sprintf("%s: Line %d: %s", m[1], row, m[4]), "    "+quoted, "    "+string(indent)+"^")
	}
	return errors.New(strings.Join(lines, "\n"))
}
