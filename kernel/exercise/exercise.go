// Package exercise tells a student whether an answer in a notebook is right.
// A wrong answer does not fail the cell, so a notebook with open exercises
// still runs to its end.
package exercise

import (
	"fmt"
	"html"
	"math"

	"github.com/rdlab-go/rdlab/kernel/display"
)

// Check shows "Correct" if ok and otherwise "Not yet", followed by a finding
// that is formatted as by [fmt.Sprintf].
func Check(ok bool, format string, args ...any) {
	verdict, color := "Not yet", "#e69f00"
	if ok {
		verdict, color = "Correct", "#009e73"
	}
	finding := fmt.Sprintf(format, args...)
	display.Show(map[string]any{
		"text/plain": verdict + ": " + finding,
		"text/html": fmt.Sprintf(`<div style="border-left:4px solid %s;background:%[1]s20;padding:6px 10px;white-space:pre-wrap"><b>%s:</b> %s</div>`,
			color, verdict, html.EscapeString(finding)),
	})
}

// Near checks that an answer differs from the truth by at most the given
// fraction of it. It reveals the truth only once the answer is right.
func Near(answer, truth, fraction float64) {
	switch miss := answer - truth; {
	case math.IsNaN(miss) || math.IsInf(truth, 0):
		Check(false, "%.4g cannot be compared with the computed value.", answer)
	case miss == 0:
		Check(true, "%.4g is the computed value.", answer)
	case math.Abs(miss) <= fraction*math.Abs(truth):
		Check(true, "%.4g is within %.3g%% of the computed %.4g.", answer, 100*fraction, truth)
	case miss < 0:
		Check(false, "%.4g is too low.", answer)
	default:
		Check(false, "%.4g is too high.", answer)
	}
}
