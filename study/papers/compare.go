package papers

import (
	"fmt"
	"math"
	"slices"
	"strconv"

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

// SideBySide lays out one of the Fisher paper's tables with the printed and the
// reproduced values next to each other.
func SideBySide(results study.Results, table study.Study) chart.Table {
	first := table.Cases[0]
	t := chart.Table{Title: first.Table + ": RMSE in units of 10⁻⁴", Header: []string{""}, Digits: 3,
		Notes: []string{fmt.Sprintf("Printed: mean (standard deviation) of 10 runs. Here: the same of %d runs, and their median.", first.Seeds)}}
	for row := range slices.Chunk(table.Cases, len(Rhos)) {
		cells := []any{row[0].Row}
		for _, c := range row {
			if c.Row == first.Row {
				t.Header = append(t.Header, c.Column+": printed", "here", "median")
			}
			printed, _ := Printed(c)
			sample := results.Of(c)
			mean, deviation := sample.MeanDeviation()
			cells = append(cells, printed, Entry{mean / FisherUnit, deviation / FisherUnit}, asPrinted(sample.Median()/FisherUnit))
			if remarks := sample.Remarks(); remarks != "" {
				t.Notes = append(t.Notes, fmt.Sprintf("%s, %s: %s.", c.Row, c.Column, remarks))
			}
		}
		t.Add(cells...)
	}
	return t
}

// String writes the entry as the paper does, with a space that does not break.
func (e Entry) String() string { return asPrinted(e.Mean) + "\u00a0(" + asPrinted(e.Deviation) + ")" }

// asPrinted gives three significant digits, but at most two decimals.
func asPrinted(v float64) string {
	if math.IsNaN(v) {
		return "–"
	}
	decimals := 0
	for limit := 100.0; v < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}
