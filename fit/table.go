package fit

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdlab-go/rdlab/pde"
)

// Limits on a table. One past them is refused.
const (
	MaxTableBytes   = 64 << 20
	MaxColumns      = 10_000
	MaxObservations = 1_000_000
	maxTitleRows    = 100
)

// An Observation is one measurement of a species. Replicates are observations
// with the same coordinates.
type Observation struct {
	Species string
	X, Y, T float64
	Value   float64 // NaN if missing
	Row     int     // its line in the file, for messages; 0 if it has none
}

// Data is a set of measurements.
type Data struct {
	Observations []Observation
	Notes        []string // what the reader assumed or left out
}

// ReadFile is [Read] on a file.
func ReadFile(path string, p *pde.Problem, columns ...string) (Data, error) {
	f, err := os.Open(path)
	if err != nil {
		return Data{}, pde.InputErrorf("%w", err)
	}
	defer f.Close()
	data, err := Read(f, p, columns...)
	if err != nil {
		return Data{}, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// MustRead is [ReadFile] for notebooks.
func MustRead(path string, p *pde.Problem, columns ...string) Data {
	return pde.Must(ReadFile(path, p, columns...))
}

// Read reads measurements of p's species from a text table, which is either
// long (a column for each coordinate and species) or wide (a column for each
// time). Columns are found by the problem's names, or as columns says:
// "x=Position,t=Time,u=Dens1,Dens2". A row that holds a number is used, or is
// named in an error or a note.
func Read(r io.Reader, p *pde.Problem, columns ...string) (Data, error) {
	request, err := newRequest(p, columns)
	if err != nil {
		return Data{}, err
	}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxTableBytes+1))
	switch {
	case err != nil:
		return Data{}, pde.InputErrorf("%w", err)
	case len(content) > MaxTableBytes:
		return Data{}, pde.InputErrorf("the table has more than %d MB, which is the limit", MaxTableBytes>>20)
	case slices.Contains(content, 0):
		return Data{}, pde.InputErrorf("this is not a text table; save it as CSV in UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(string(content), "\x1a"))
	t, err := findHeader(text, request)
	if err != nil {
		return Data{}, err
	}
	if err := t.readRows(); err != nil {
		return Data{}, err
	}
	return t.observations()
}

// A table is the text below a header.
type table struct {
	layout
	request
	delimiter  rune
	headerLine int
	body       string
	rows       []row
}

type row struct {
	line   int
	fields []string
}

// split calls visit for each row of text that is not blank, with its fields
// trimmed. The rows are numbered from after line.
func split(text string, delimiter rune, line int, visit func(row) error) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return pde.InputErrorf("below row %d: %w", line, err)
		}
		start, _ := reader.FieldPos(0)
		for i, f := range fields {
			fields[i] = strings.TrimSpace(f)
		}
		if slices.ContainsFunc(fields, func(f string) bool { return f != "" }) {
			if err := visit(row{line + start, fields}); err != nil {
				return err
			}
		}
	}
}

// brokenHeading matches the end of a quoted field at the start of a line.
var brokenHeading = regexp.MustCompile(`^[^"\n]+"[\t;,|\n]`)

// findHeader returns the table under the first line that, with some delimiter,
// has all the columns. Failing that it explains the nearest miss.
func findHeader(text string, r request) (*table, error) {
	failure, best := pde.InputErrorf("the table is empty"), -1
	for line := 1; line <= maxTitleRows && text != ""; line++ {
		var first string
		first, text, _ = strings.Cut(text, "\n")
		// A quoted heading may hold line breaks.
		for strings.Count(first, `"`)%2 == 1 && line < maxTitleRows && brokenHeading.MatchString(text) {
			var more string
			more, text, _ = strings.Cut(text, "\n")
			first, line = first+" "+more, line+1
		}
		numeric := false
		for _, delimiter := range "\t;,| " {
			var headings []string
			_ = split(strings.TrimLeft(first, "#% "), delimiter, 0, func(r row) error { headings = r.fields; return nil })
			if len(headings) > MaxColumns {
				return nil, pde.InputErrorf("row %d has more than %d columns, which is the limit", line, MaxColumns)
			}
			if len(headings) == 0 || delimiter == ' ' && strings.ContainsAny(first, "\t;,|") {
				continue
			}
			l, score, err := r.layout(headings)
			t := &table{layout: l, request: r, delimiter: delimiter, headerLine: line, body: text}
			if err == nil && t.continues() {
				return t, nil
			}
			if score = 1000*score + min(len(headings), 999); err != nil && score > best && (delimiter != ' ' || t.continues()) {
				failure, best = fmt.Errorf("row %d: %w", line, err), score
			} else if err == nil && score > best {
				failure, best = pde.InputErrorf("there are no measurements under the header in row %d", line), score
			}
			numeric = numeric || len(headings) > len(r.axes) && !slices.ContainsFunc(headings, func(h string) bool { return !isNumber(h) })
		}
		if numeric {
			return nil, fmt.Errorf("%w (the numbers start in row %d, and need a header above them)", failure, line)
		}
	}
	return nil, failure
}

// continues reports whether the numbers begin just below the header, after at
// most a line of units. A title that reads like a header is told apart so.
func (t *table) continues() (found bool) {
	seen := 0
	_ = split(t.body, t.delimiter, 0, func(r row) error {
		if strings.HasPrefix(r.fields[0], "#") && !isMissing(r.fields[0]) {
			return nil
		}
		if _, _, err := t.request.layout(r.fields); err == nil && !slices.Equal(r.fields, t.headings) && r.fields[0] != "" {
			return io.EOF
		}
		if found, seen = len(r.fields) > 1 && slices.ContainsFunc(r.fields, isNumber), seen+1; found || seen == 3 {
			return io.EOF
		}
		return nil
	})
	return found
}

// readRows keeps the rows of numbers, and makes sure that they fit the header.
func (t *table) readRows() error {
	var skipped []int
	numeric := make([]bool, len(t.headings)) // for the columns without a role
	width := 0                               // up to the last column with a role or a number
	roles := make([]bool, len(t.headings))
	for i := range roles {
		if roles[i] = t.taken(i); roles[i] {
			width = i + 1
		}
	}
	err := split(t.body, t.delimiter, t.headerLine, func(r row) error {
		for _, f := range r.fields {
			if _, rest, broken := strings.Cut(f, "\n"); broken && strings.Count(rest, string(t.delimiter)) >= len(t.axes) {
				return pde.InputErrorf("row %d has a quotation mark that is never closed", r.line)
			}
		}
		comment := strings.HasPrefix(r.fields[0], "#") && !isMissing(r.fields[0]) && !strings.HasSuffix(r.fields[0], "!")
		if comment || slices.EqualFunc(r.fields, t.headings, strings.EqualFold) || !slices.ContainsFunc(r.fields, looksNumeric) {
			if l, _, err := t.request.layout(r.fields); err == nil && !comment && !(slices.Equal(l.coordinates, t.coordinates) && slices.Equal(l.series, t.series)) {
				return pde.InputErrorf("row %d is a second header with other columns; keep one table in a file", r.line)
			}
			skipped = append(skipped, r.line)
			return nil
		}
		for i, f := range r.fields {
			if i >= len(t.headings) && f != "" {
				return pde.InputErrorf("row %d has %d fields, and the header has %d; check for a stray %q or a decimal comma", r.line, len(r.fields), len(t.headings), t.delimiter)
			} else if i < len(t.headings) && !roles[i] && !numeric[i] && isNumber(f) {
				numeric[i], width = true, max(width, i+1)
			}
		}
		if t.rows = append(t.rows, r); len(t.rows)*len(t.series) > MaxObservations {
			return pde.InputErrorf("the table has more than %d measurements, which is the limit", MaxObservations)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range t.rows {
		if len(r.fields) < width {
			return pde.InputErrorf("row %d has %d fields where %d are needed; leave a missing value empty between its delimiters, or write NA", r.line, len(r.fields), width)
		}
	}
	for i, h := range t.headings {
		switch wide := t.series[0].at != ""; {
		case numeric[i] && i > t.series[0].column && (wide || h == ""):
			return pde.InputErrorf("row %d: column %d holds numbers, but its heading %q does not say what they are; correct it or remove the column", t.headerLine, i+1, h)
		case numeric[i] && wide && h != "":
			t.notes = append(t.notes, fmt.Sprintf("the column %q is not used", h))
		}
	}
	if skipped != nil {
		t.notes = append(t.notes, "comments and text were skipped in "+rowList(skipped))
	}
	return nil
}

// looksNumeric reports whether a field starts like a number, even a faulty one.
func looksNumeric(field string) bool {
	field = strings.TrimLeft(field, "+-−.,<>~'")
	return field != "" && '0' <= field[0] && field[0] <= '9' && !strings.HasPrefix(field, "1/")
}

func rowList(lines []int) string {
	const most = 8
	lines = slices.Compact(lines)
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines[:min(len(lines), most)]), "[]"), " ", ", ")
	switch {
	case len(lines) == 1:
		return "row " + list
	case len(lines) > most:
		return fmt.Sprintf("rows %s and %d more", list, len(lines)-most)
	}
	return "rows " + list
}

// numbers returns every field that should be a number.
func (t *table) numbers() (cells []cell) {
	for _, s := range t.series {
		cells = append(cells, cell{s.at, t.headerLine})
	}
	for _, r := range t.rows {
		for _, i := range t.coordinates {
			if i >= 0 {
				cells = append(cells, cell{r.fields[i], r.line})
			}
		}
		for _, s := range t.series {
			cells = append(cells, cell{r.fields[s.column], r.line})
		}
	}
	return cells
}

func (t *table) observations() (Data, error) {
	decimal, err := decimalMark(t.numbers(), t.delimiter)
	if err != nil {
		return Data{}, err
	}
	number := func(r row, column int, text string) float64 {
		v, ok := parseNumber(text, decimal)
		if !ok && err == nil {
			err = pde.InputErrorf("row %d, column %d (%.30q): %.40q is not a number; only a measurement may be missing, written NA or left empty", r.line, column+1, t.headings[column], text)
		}
		return v
	}
	var data Data
	var missing []int
	for _, r := range t.rows {
		for _, s := range t.series {
			if isMissing(r.fields[s.column]) {
				missing = append(missing, r.line)
				continue
			}
			o := Observation{Species: s.species, Row: r.line}
			for k, i := range t.coordinates {
				if i < 0 {
					*o.coordinate(t.axes[k]) = number(row{line: t.headerLine}, s.column, s.at)
				} else {
					*o.coordinate(t.axes[k]) = number(r, i, r.fields[i])
				}
			}
			if o.Value = number(r, s.column, r.fields[s.column]); err != nil {
				return Data{}, err
			}
			if o.Species == "" {
				found := matching(t.species, r.fields[t.label])
				if len(found) != 1 {
					return Data{}, pde.InputErrorf("row %d: %.40q is not a species of the problem, which has %s", r.line, r.fields[t.label], strings.Join(t.species, ", "))
				}
				o.Species = t.species[found[0]]
			}
			data.Observations = append(data.Observations, o)
		}
	}
	if data.Notes = t.notes; missing != nil {
		data.Notes = append(data.Notes, fmt.Sprintf("%d missing values were left out, in %s", len(missing), rowList(missing)))
	}
	return data, nil
}

// coordinate returns the field for the axis x, y or t.
func (o *Observation) coordinate(axis string) *float64 {
	switch axis {
	case "x":
		return &o.X
	case "y":
		return &o.Y
	}
	return &o.T
}

// compare orders observations, so that a fit does not depend on the order of rows.
func (o Observation) compare(other Observation) int {
	return cmp.Or(strings.Compare(o.Species, other.Species), cmp.Compare(o.T, other.T),
		cmp.Compare(o.Y, other.Y), cmp.Compare(o.X, other.X), cmp.Compare(o.Value, other.Value))
}
