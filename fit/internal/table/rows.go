package table

import (
	"slices"
	"strings"

	"github.com/rdlab-go/rdlab/pde"
)

// isComment tells a comment from a row that starts with #N/A or #DIV/0!.
func isComment(fields []string) bool {
	return strings.HasPrefix(fields[0], "#") && !isMissing(fields[0]) && !strings.HasSuffix(fields[0], "!")
}

// looksNumeric reports whether a field starts like a number, even a faulty one. A
// unit such as 1/s does not.
func looksNumeric(field string) bool {
	field = strings.TrimLeft(field, "+-−.,<>~'")
	return field != "" && '0' <= field[0] && field[0] <= '9' && (!strings.HasPrefix(field, "1/") || isDate(field))
}

// readRows keeps the rows of numbers, and makes sure that they fit the header.
func (t *table) readRows() error {
	var skipped []int
	numeric := make([]bool, len(t.headings))
	err := split(t.body, t.delimiter, t.headerLine, func(r row) error {
		for _, f := range r.fields {
			if _, rest, broken := strings.Cut(f, "\n"); broken && strings.Count(rest, string(t.delimiter)) >= len(t.Axes) {
				return pde.InputErrorf("row %d has a quotation mark that is never closed", r.line)
			}
		}
		if isComment(r.fields) || slices.EqualFunc(r.fields, t.headings, strings.EqualFold) || !slices.ContainsFunc(r.fields, looksNumeric) {
			skipped = append(skipped, r.line)
			return t.checkText(r)
		}
		if filled(r.fields) > len(t.headings) {
			return pde.InputErrorf("row %d has %d fields, and the table has %d columns; check for a stray %q or a decimal comma", r.line, len(r.fields), len(t.headings), t.delimiter)
		}
		for i, f := range r.fields[:filled(r.fields)] {
			numeric[i] = numeric[i] || t.used[i] || isNumber(f)
		}
		t.rows = append(t.rows, r)
		if len(t.rows)*len(t.series) > MaxMeasurements {
			return pde.InputErrorf("the table has more than %d measurements, which is the limit", MaxMeasurements)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if n := len(t.rows) - 1; n > 0 && isSummary(t.rows[n]) && !isSummary(t.rows[n-1]) {
		return pde.InputErrorf("row %d, %q, sums up the others and is no measurement; remove it", t.rows[n].line, t.rows[n].fields[0])
	}
	if skipped != nil {
		t.notef("comments and text were skipped in %s", RowList(skipped))
	}
	return t.checkWidth(numeric)
}

func isSummary(r row) bool {
	return slices.Contains([]string{"total", "totals", "sum", "mean", "average"}, plain(r.fields[0]))
}

// checkText refuses a row of text that is a header with other columns.
func (t *table) checkText(r row) error {
	l, _, err := t.Request.layout(r.fields)
	if err == nil && !isComment(r.fields) && !(slices.Equal(l.coordinates, t.coordinates) && slices.Equal(l.series, t.series)) {
		return pde.InputErrorf("row %d is a second header with other columns; keep one table in a file", r.line)
	}
	return nil
}

// checkWidth makes sure that every row reaches the last column with a role or a
// number, and that no column of measurements has lost its heading. It pads the rows.
func (t *table) checkWidth(numeric []bool) error {
	width, headed := 0, filled(t.headings) > 0
	for i, h := range t.headings {
		if numeric[i] || t.used[i] {
			width = i + 1
		}
		wide := t.series[0].at != ""
		if numeric[i] && !t.used[i] && i > t.series[0].column && headed && (h == "" || wide && looksNumeric(h) && !t.names()) {
			return pde.InputErrorf("row %d: column %d holds numbers, but its heading %q does not say what they are; correct it or remove the column", t.headerLine, i+1, h)
		}
	}
	for n, r := range t.rows {
		if len(r.fields) < width {
			return pde.InputErrorf("row %d has %d fields where %d are needed; leave a missing value empty between its delimiters, or write NA", r.line, len(r.fields), width)
		}
		t.rows[n].fields = append(r.fields, make([]string, max(len(t.headings)-len(r.fields), 0))...)
	}
	return nil
}
