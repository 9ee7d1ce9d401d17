package chart

import (
	"bytes"
	"encoding/csv"
	"html"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/pde"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestCSVKeepsNumbersAndDisarmsFormulas(t *testing.T) {
	table := Table{Title: "left out", Header: []string{"=name", "value"}, Digits: 2}
	table.Add("a,\"b\"\nc", 1.0/3)
	table.Add(" @SUM(A1)", -2)
	table.Add("-1.5", math.NaN())
	table.Add("-x", float32(0.1))
	table.Add(time.Second)
	want := [][]string{{"'=name", "value"}, {"a,\"b\"\nc", "0.3333333333333333"}, {"' @SUM(A1)", "-2"}, {"-1.5", ""}, {"'-x", "0.1"}, {"1s", ""}}
	if got := pde.Must(csv.NewReader(strings.NewReader(table.CSV())).ReadAll()); !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q", got)
	}
}

func TestMarkdownReadsBackAsTheSameText(t *testing.T) {
	for _, text := range []string{`a|b`, `*u_x* and u_y`, "`code` <b>bold</b> &amp;", `[link](page) \ $x$ ~~gone~~`, "# one"} {
		var out bytes.Buffer
		source := Table{Title: text, Header: []string{text}, Rows: [][]any{{text}}, Notes: []string{text}}.Markdown()
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
			t.Fatal(err)
		}
		if strings.Count(out.String(), ">"+html.EscapeString(text)+"<") != 4 {
			t.Errorf("%q became %s", text, out.String())
		}
	}
}

func TestLaTeXEscapes(t *testing.T) {
	got := Table{Rows: [][]any{{`[a] 5% & \input{x} u_x ρ`, -3.14159e-7, math.Inf(-1)}}}.LaTeX()
	want := `{[}a] 5\% \& \textbackslash{}input\{x\} u\_x \ensuremath{\rho} & $-3.142\times 10^{-7}$ & $-\infty$ \\`
	if !strings.Contains(got, want) || !strings.Contains(got, "{lrr}") {
		t.Errorf("got %s", got)
	}
}

func TestSummaryLeavesOutWhatIsNotKnown(t *testing.T) {
	s := solved(nerve, "FDM", 0)
	s.report.Status = pde.Unchecked
	if got, want := Summary(s).CSV(), "method,status,estimated error,seconds,steps,details\nFDM,unchecked,,0.08,41,a shifted formula\n"; got != want {
		t.Errorf("got %q", got)
	}
	late := solved(fisher, "FDM", 1)
	if got := Summary(Named("late", late)).Rows[0][2]; got != pde.RMSE(late) {
		t.Errorf("RMSE %v", got)
	}
}
