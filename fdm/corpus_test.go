package fdm

import (
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/internal/refine"
	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/pde"
)

var (
	tolerances = flag.String("tols", "1e-3", "tolerances at which to try every case, such as 0,1e-4,1e-3, where 0 is the default")
	budget     = flag.Duration("budget", time.Second, "the budget of each case; what is cut short must still state its errors truly")
	askings    = flag.String("ask", "all", "which points to ask for, from all,last,none")
)

// A referenceCase is a problem with values that were computed by other means.
type referenceCase struct {
	problem *pde.Problem
	points  pde.Points
	want    []map[string]float64
	scale   map[string]float64
	goodTo  float64 // the reference's own error, relative to the scale
}

// assignments reads a list such as "x=0, t=1".
func assignments(text string) map[string]float64 {
	values := map[string]float64{}
	for part := range strings.SplitSeq(text, ",") {
		name, number, _ := strings.Cut(strings.TrimSpace(part), "=")
		values[name] = pde.Must(strconv.ParseFloat(number, 64))
	}
	return values
}

func readCase(file string) referenceCase {
	text := string(pde.Must(os.ReadFile(file)))
	comment := func(pattern string) [][]string {
		return regexp.MustCompile("(?m)^# "+pattern).FindAllStringSubmatch(text, -1)
	}
	c := referenceCase{problem: pde.MustParse(text), points: pde.Points{}}
	if len(comment("expect")) == 0 {
		return c
	}
	c.scale = assignments(comment("scale (.*)")[0][1])
	c.goodTo = pde.Must(strconv.ParseFloat(comment(`good to (\S+)`)[0][1], 64))
	for _, m := range comment("expect (.*): (.*)") {
		for name, v := range assignments(m[1]) {
			c.points[name] = append(c.points[name], v)
		}
		c.want = append(c.want, assignments(m[2]))
		for name := range assignments(m[2]) {
			if !slices.Contains(c.problem.Outputs(), name) {
				c.problem = pde.Must(c.problem.Show(name))
			}
		}
	}
	return c
}

// try solves the case, asking for some of its points. Under any status each value
// must be within three times its stated error, and under ok those asked for within
// ten tolerances. It returns the status.
func (c referenceCase) try(t *testing.T, o Options, ask string) pde.Status {
	t.Helper()
	n := c.points.Len()
	first := map[string]int{"all": 0, "last": n - 1, "none": n}[ask]
	if first < n {
		o.At = pde.Points{}
		for name, column := range c.points {
			o.At[name] = column[first:]
		}
	}
	began := time.Now()
	s, err := Solve(t.Context(), c.problem, o)
	if s == nil { // A slow machine may have finished no grid within a short budget.
		o.Budget = 2 * time.Minute
		s, err = Solve(t.Context(), c.problem, o)
	}
	if err != nil && !errors.Is(err, pde.ErrInaccurate) {
		t.Errorf("tol %g, asking for %s: %v", o.Tol, ask, err)
		return ""
	}
	took, r := time.Since(began), s.Report()
	values, errs := s.Eval(c.points), s.EvalErrors(c.points)
	worst, unknown := 0.0, 0
	for i, want := range c.want {
		for name, w := range want {
			k, scale := slices.Index(c.problem.Outputs(), name), c.scale[name]
			miss := math.Abs(values[k][i]-w) - 3*c.goodTo*scale
			worst = max(worst, miss/scale)
			if math.IsNaN(errs[k][i]) {
				unknown++
			}
			if miss > 3*errs[k][i] || r.Status == pde.OK && i >= first && !(miss <= refine.PointFactor*r.Tolerance*scale) {
				t.Errorf("tol %g, asking for %s, %s: %s at point %d is %.10g ± %.2g, want %.10g", r.Tolerance, ask, r.Status, name, i, values[k][i], errs[k][i], w)
			}
		}
	}
	t.Logf("%-5g %-4s %-10s %5.2fs estimate %.1e, worst %.1e, %d unknown, %d steps, %s", r.Tolerance, ask, r.Status, took.Seconds(), r.ErrorEstimate, worst, unknown, r.Steps, r.Detail)
	return r.Status
}

// tryCases tries each file at a loose tolerance, which is where runs most easily
// agree on a wrong answer, or at those of the flags.
func tryCases(t *testing.T, pattern string) {
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatal("there are no cases in", pattern)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".pde"), func(t *testing.T) {
			c := readCase(file)
			for text := range strings.SplitSeq(*tolerances, ",") {
				for ask := range strings.SplitSeq(*askings, ",") {
					tol, _ := strconv.ParseFloat(text, 64)
					c.try(t, Options{Tol: tol, Budget: *budget}, ask)
				}
			}
		})
	}
}

func TestCases(t *testing.T)  { tryCases(t, "testdata/cases/*.pde") }
func TestCorpus(t *testing.T) { tryCases(t, filepath.Join(testenv.Shared(t, "corpus"), "*.pde")) }
func TestWider(t *testing.T)  { tryCases(t, "testdata/wider/*.pde") }
func TestWiderExamples(t *testing.T) {
	tryCases(t, filepath.Join(testenv.Shared(t, "problems", "wider"), "*.pde"))
}
func TestPatterns(t *testing.T) {
	tryCases(t, filepath.Join(testenv.Shared(t, "problems", "patterns"), "*.pde"))
}
