package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/rdlab-go/rdlab/kernel"
	"github.com/rdlab-go/rdlab/study"
)

func init() { subjects["cells"] = cells }

const cellProblem = "var front = pde.MustParse(`u_t = u_xx + u*(u - 0.75)*(1 - u); x in [-10, 10]; t in [0, 5]\n" +
	"exact u = 1/2 + tanh(x/sqrt(8) - t/8)/2`)\n"

// cells times a cell that has just been edited, from request to reply, beside
// "go build" and a run of the same program with the go command's defaults. Only
// the cell draws its chart, and only the cell can find its solve in the cache.
func cells() {
	dir := scratch
	self, err := filepath.Abs(*rdlab)
	check(err)
	ctx := context.Background()

	for _, c := range []struct{ solver, work, cache string }{
		{"pinnlib", "edited cell with pinnlib and chart", filepath.Join(dir, "solves")},
		{"pinnlib", "the same, with the solve cache off", "off"},
		{"fdm", "edited cell with fdm and chart", filepath.Join(dir, "solves")},
	} {
		client, err := kernel.Start(ctx, kernel.Spec{Argv: []string{self, "kernel", "--kernel=builtin"}}, dir,
			"RDLAB_CACHE="+c.cache, "RDLAB_CHARTS=lab")
		check(err)
		var ours, theirs []float64
		for range 9 { // the first fills the caches, and does not move the median
			ours = append(ours, seconds(func() {
				_, err := client.Execute(ctx, cellProblem+"%%\n"+editedBody(c.solver))
				check(err)
			}))
			theirs = append(theirs, seconds(func() { buildAndRun(dir, c.solver) }))
		}
		client.Close()
		compare(c.work, "s", study.Median(ours), "go build and run", study.Median(theirs))
	}
}

// editedBody returns statements that no compiler has seen before.
func editedBody(solver string) string {
	return fmt.Sprintf("chart.Profiles(%s.MustSolve(front)).Show()\nprintln(%d)\n", solver, time.Now().UnixNano())
}

func buildAndRun(dir, solver string) {
	source, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "main")
	text := "package main\n"
	for _, name := range []string{"pde", "chart", solver} {
		text += fmt.Sprintf("import %q\n", "github.com/rdlab-go/rdlab/"+name)
	}
	check(os.WriteFile(source, []byte(text+cellProblem+"func main() {\n"+editedBody(solver)+"}\n"), 0o600))
	for _, cmd := range []*exec.Cmd{exec.Command("go", "build", "-o", binary, source), exec.Command(binary)} {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=", "GOFLAGS=") // the defaults, whatever make has set
		if out, err := cmd.CombinedOutput(); err != nil {
			log.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
}
