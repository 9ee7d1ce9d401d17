package papers

import (
	"fmt"
	"slices"

	"github.com/rdlab-go/rdlab/chart"
	"github.com/rdlab-go/rdlab/study"
)

// Printed returns what the Fisher paper prints for a case of its studies, and
// whether it prints anything. For [FisherEdges] that is Table 4.
func Printed(c study.Case) (Entry, bool) {
	row, ok := map[string]map[string][3]Entry{"Table 2": table2, "Table 3": table3, "Table 4": table4, edgesTable: table4}[c.Table][c.Row]
	for i, entry := range row {
		if c.Column == RhoColumn(Rhos[i]) || c.Column == RangeColumn(RhoRanges[i]) {
			return entry, ok
		}
	}
	return Entry{}, false
}

// SideBySide lays out one of the Fisher paper's tables with the reproduced values
// under the printed ones.
func SideBySide(results study.Results, table study.Study) chart.Table {
	first := table.Cases[0]
	t := chart.Table{Title: first.Table + ": RMSE in units of 10⁻⁴", Header: []string{"", ""},
		Notes: []string{fmt.Sprintf("Printed: mean (standard deviation) of 10 runs. Here: the same of %d runs, and [their median].", first.Seeds)}}
	for row := range slices.Chunk(table.Cases, len(Rhos)) {
		theirs, ours := []any{row[0].Row, "printed"}, []any{nil, "here"}
		for _, c := range row {
			if c.Row == first.Row {
				t.Header = append(t.Header, c.Column)
			}
			printed, _ := Printed(c)
			sample := results.Of(c)
			mean, deviation := sample.MeanDeviation()
			median := sample.Median() / FisherUnit
			theirs = append(theirs, printed)
			ours = append(ours, fmt.Sprintf("%v [%.*f]", Entry{mean / FisherUnit, deviation / FisherUnit}, decimals(median), median))
			if remarks := sample.Remarks(); remarks != "" {
				t.Notes = append(t.Notes, fmt.Sprintf("%s, %s: %s.", c.Row, c.Column, remarks))
			}
		}
		t.Rows = append(t.Rows, theirs, ours)
	}
	return t
}

// String writes the entry as the paper does: "19.5 (4.4)".
func (e Entry) String() string {
	return fmt.Sprintf("%.*f (%.*f)", decimals(e.Mean), e.Mean, decimals(max(e.Mean, e.Deviation)), e.Deviation)
}

// decimals returns how many give three significant digits, but at most two.
func decimals(v float64) (n int) {
	for limit := 100.0; v < limit && n < 2; limit /= 10 {
		n++
	}
	return n
}
