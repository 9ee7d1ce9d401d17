package excel

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/rdlab-go/rdlab/fit"
	"github.com/rdlab-go/rdlab/pde"
)

var soil = pde.MustParse("T_t = T_xx; x in [0, 40]; t in [0, 100]; periodic x; T(x,0) = 1")

func TestWorkbooks(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "logger.xlsx")
	start := time.Date(2025, 5, 6, 23, 0, 0, 0, time.UTC)
	for cell, row := range map[string][]any{
		"A1": {"Plot 3; north, shaded"},
		"B3": {"Time", "T5cm\n(°C)", "T10cm"},
		"B4": {start, 1.025, 1234.56789},
		"B5": {start.Add(90 * time.Minute), "2.5"},
	} {
		check(book.SetSheetRow("Sheet1", cell, &row))
	}
	check(book.SetCellStyle("Sheet1", "C4", "D4", pde.Must(book.NewStyle(&excelize.Style{CustomNumFmt: new(`#,##0 "deg"`)}))))
	check(book.SaveAs(path))
	format := fit.Format{TimeUnit: "h", Workbook: Sheet("")}
	want := []fit.Observation{{Species: "T", X: 5, Value: 1.025, Row: 4}, {Species: "T", X: 10, Value: 1234.56789, Row: 4}, {Species: "T", X: 5, T: 1.5, Value: 2.5, Row: 5}}
	if got := format.MustRead(soil, path).Observations; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}

	pde.Must(book.NewSheet("Second"))
	check(book.SetSheetRow("Second", "A1", &[]any{"x", "t", "T"}))
	check(book.SetSheetRow("Second", "A2", &[]any{1, 2, 3}))
	check(book.SaveAs(path))
	if got := (fit.Format{Workbook: Sheet("second")}).MustRead(soil, path).Observations; len(got) != 1 || got[0].Value != 3 {
		t.Errorf("got %v", got)
	}
	for want, f := range map[string]fit.Format{"excel.Sheet(NAME)": format, `no sheet "Third"`: {Workbook: Sheet("Third")}, "excel.MustRead": {}} {
		if _, err := f.ReadFiles(soil, path); !errors.Is(err, pde.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := format.Read(strings.NewReader("PK\x03\x04 cut short"), soil); !errors.Is(err, pde.ErrInput) {
		t.Errorf("got %v", err)
	}
}
