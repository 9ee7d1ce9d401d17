// Package excel reads measurements from Excel workbooks. It is apart from package
// fit so that a program that reads only text does not link excelize.
package excel

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
)

// maxUnpackedBytes allows for the markup round a table of [fit.MaxTableBytes].
const maxUnpackedBytes = 8 * fit.MaxTableBytes

// MustRead is [fit.MustRead] for a workbook with one sheet of data.
func MustRead(path string, p *pde.Problem, columns ...string) fit.Data {
	return fit.Format{Columns: columns, Workbook: Sheet("")}.MustRead(p, path)
}

// Sheet returns the [fit.Format] Workbook that reads the named sheet, or for "" the
// only one that is not empty. Numbers have all their digits, however they are shown.
func Sheet(name string) func(file []byte) (string, error) {
	return func(file []byte) (string, error) {
		book, err := excelize.OpenReader(bytes.NewReader(file), excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnpackedBytes})
		if err != nil {
			return "", pde.InputErrorf("cannot read this as an .xlsx workbook: %w", err)
		}
		defer book.Close()
		s, err := choose(book, name)
		if err != nil {
			return "", err
		}
		return s.text()
	}
}

type sheet struct {
	book *excelize.File
	name string
	rows [][]string
}

func choose(book *excelize.File, name string) (sheet, error) {
	var found []sheet
	for _, candidate := range book.GetSheetList() {
		if name != "" && !strings.EqualFold(candidate, name) {
			continue
		}
		rows, err := book.GetRows(candidate, excelize.Options{RawCellValue: true})
		if err != nil {
			return sheet{}, pde.InputErrorf("cannot read the sheet %q: %w", candidate, err)
		}
		if len(rows) > 0 {
			found = append(found, sheet{book, candidate, rows})
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case name != "":
		return sheet{}, pde.InputErrorf("no sheet %q holds data; the workbook has %q", name, book.GetSheetList())
	case found == nil:
		return sheet{}, pde.InputErrorf("the workbook is empty")
	}
	return sheet{}, pde.InputErrorf("several of the sheets %q hold data; choose one with %s", book.GetSheetList(), advice.Either("fit.Format{Workbook: excel.Sheet(NAME)}", "--sheet NAME"))
}

// text returns the sheet with tabs between its cells, and a line for each row.
func (s sheet) text() (string, error) {
	width := len(slices.MaxFunc(s.rows, func(a, b []string) int { return len(a) - len(b) }))
	if width*len(s.rows) > fit.MaxTableBytes {
		return "", pde.InputErrorf("the sheet %q has %d rows of %d cells, which is past the limit", s.name, len(s.rows), width)
	}
	properties, err := s.book.GetWorkbookProps()
	if err != nil {
		return "", pde.InputErrorf("%w", err)
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = '\t'
	kinds := map[int]kind{}
	for i, row := range s.rows {
		record := make([]string, width)
		for j, raw := range row {
			record[j] = strings.Join(strings.Fields(raw), " ")
			if v, err := strconv.ParseFloat(raw, 64); err == nil {
				record[j] = s.kindOf(i, j, kinds).format(v, raw, from1904)
			}
		}
		_ = writer.Write(record) // a builder cannot fail
	}
	writer.Flush()
	return text.String(), nil
}

// A kind says what a cell's number stands for. Excel keeps times as numbers of
// days, and only the cell's format tells.
type kind int

const (
	number kind = iota
	date
	clock
)

// literals matches the parts of a format that are text, a colour or a locale.
var literals = regexp.MustCompile(`"[^"]*"|\\.|\[[^\]]{3,}\]|general`)

// kindOf returns the kind of a cell, and remembers that of its style.
func (s sheet) kindOf(row, column int, known map[int]kind) kind {
	cell, _ := excelize.CoordinatesToCellName(column+1, row+1) // the sheet has this cell
	id, _ := s.book.GetCellStyle(s.name, cell)
	if k, ok := known[id]; ok {
		return k
	}
	style, err := s.book.GetStyle(id)
	if err != nil {
		return number
	}
	code := ""
	if style.CustomNumFmt != nil {
		code = literals.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
	}
	// The built-in formats are numbered in ECMA-376, part 1, section 18.8.30.
	switch builtIn := style.NumFmt; {
	case strings.ContainsAny(code, "dy"), 14 <= builtIn && builtIn <= 17, builtIn == 22:
		known[id] = date
	case strings.ContainsAny(code, "hs"), 18 <= builtIn && builtIn <= 21, 45 <= builtIn && builtIn <= 47:
		known[id] = clock
	default:
		known[id] = number
	}
	return known[id]
}

// format writes a cell's number as the table reader takes it.
func (k kind) format(days float64, raw string, from1904 bool) string {
	if k == number || days < 0 {
		return raw
	}
	whole, fraction := math.Modf(days)
	since := time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
	day, err := excelize.ExcelDateToTime(whole, from1904)
	if k == date && err == nil {
		return day.Add(since).Format("2006-01-02 15:04:05.000")
	}
	return fmt.Sprintf("%d:%02d:%06.3f", 24*int(whole)+int(since.Hours()), int(since.Minutes())%60, (since % time.Minute).Seconds())
}
