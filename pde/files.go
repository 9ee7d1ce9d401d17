package pde

import (
	"encoding/csv"
	"errors"
	"image"
	"image/color"
	_ "image/gif" // the formats of a picture
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/numeric"
	"github.com/rdlab-go/rdlab/internal/syntax"
)

const (
	// maxFileBytes limits all the files of a problem, whose printed text holds them in base 64.
	maxFileBytes = syntax.MaxBytes / 2
	maxPixels    = 1 << 22
)

// readFiles gives the statements the content of the files that they name, from a
// folder. From then on a problem is the same whatever becomes of the files.
func readFiles(statements []syntax.Statement, folder string) (err error) {
	defer syntax.Catch(&err)
	total := 0
	for i := range statements {
		s := &statements[i]
		if s.File != "" && s.Content == "" {
			s.Content = readFile(s, folder)
		}
		total += len(s.Content)
		if total > maxFileBytes {
			s.Failf("the files have more than %d bytes in all, which is the limit; thin the table or shrink the picture", maxFileBytes)
		}
	}
	return nil
}

func readFile(s *syntax.Statement, folder string) string {
	path := s.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	info, err := os.Stat(path)
	if err != nil {
		s.Failf("%v; put the file beside the problem or notebook", err)
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		s.Failf("%s is empty or is not a plain file; name a table or a picture", path)
	}
	f, err := os.Open(path)
	if err != nil {
		s.Failf("%v", err)
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		s.Failf("%v", err)
	}
	return string(content)
}

// readCSV returns the rows of a statement's file: the arguments, then the value.
// Commas, semicolons, tabs or spaces part the cells, and a first line may name the columns.
func readCSV(s *syntax.Statement) (rows [][]float64) {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), s.Content)
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord = separatorOf(text), '#', -1
	var columns []int
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			s.Failf("%s is not a table: %v", s.File, err)
		}
		if r.Comma == ' ' {
			cells = strings.Fields(strings.Join(cells, " "))
		}
		for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
			cells = cells[:len(cells)-1]
		}
		number := func(cell string) (float64, bool) {
			if r.Comma == ';' { // Such files have decimal commas.
				cell = strings.Replace(cell, ",", ".", 1)
			}
			v, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
			return v, err == nil && numeric.Finite(v)
		}
		if len(cells) == 0 {
			continue
		}
		if columns == nil {
			columns = columnsOf(s, cells)
			if !slices.ContainsFunc(cells, func(cell string) bool { _, ok := number(cell); return ok }) {
				continue
			}
		}
		line, _ := r.FieldPos(0)
		row := make([]float64, len(columns))
		for k, c := range columns {
			ok := c < len(cells)
			if ok {
				row[k], ok = number(cells[c])
			}
			if !ok {
				s.Failf("line %d of %s has no finite number in column %d; fill it in, or remove the line", line, s.File, c+1)
			}
		}
		rows = append(rows, row)
	}
	if rows == nil {
		s.Failf("%s has no rows of numbers", s.File)
	}
	return rows
}

// separatorOf returns what parts the cells in the first line of a table.
func separatorOf(text string) rune {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		for _, r := range "\t;," {
			if strings.ContainsRune(line, r) {
				return r
			}
		}
		break
	}
	return ' '
}

// columnsOf returns the columns of a function's arguments and value: those that the first
// line gives their names, and then the rest in order, if just enough are left.
func columnsOf(s *syntax.Statement, first []string) (columns []int) {
	names := append(slices.Clone(s.Params), s.Name)
	for _, name := range names {
		columns = append(columns, slices.IndexFunc(first, func(heading string) bool {
			heading, _, _ = strings.Cut(strings.ReplaceAll(heading, "[", "("), "(") // a unit
			return PlainName(heading) == name
		}))
	}
	if slices.Contains(columns, -1) && len(first) != len(names) {
		s.Failf("%s has %d columns; it needs just %d, or a first line that names the columns %s", s.File, len(first), len(names), strings.Join(names, ", "))
	}
	for c := range first {
		if k := slices.Index(columns, -1); k >= 0 && !slices.Contains(columns, c) {
			columns[k] = c
		}
	}
	return columns
}

func isPicture(file string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif"}, strings.ToLower(filepath.Ext(file)))
}

// readPicture returns the brightness at the centres of a picture's pixels, with the picture upright
// over the rectangle of the two coordinates that are its arguments. What is transparent is white.
func (b *builder) readPicture(s *syntax.Statement) *expr.Table {
	var axes []Axis
	for _, name := range s.Params {
		if k := slices.Index(axisNames(b.Space), name); k >= 0 {
			axes = append(axes, b.Space[k])
		}
	}
	if len(s.Params) != 2 || len(axes) != 2 {
		s.Failf("a picture covers a rectangle; write it with two coordinates of space, as in data %s(x,y) = ...", s.Name)
	}
	size, _, err := image.DecodeConfig(strings.NewReader(s.Content))
	if pixels := float64(size.Width) * float64(size.Height); err == nil && (pixels > maxPixels || pixels == 0) {
		s.Failf("%s has %d x %d pixels, and the limit is from 1 to %d; shrink it", s.File, size.Width, size.Height, maxPixels)
	}
	var picture image.Image
	if err == nil {
		picture, _, err = image.Decode(strings.NewReader(s.Content))
	}
	if err != nil {
		s.Failf("%s is not a picture in PNG, JPEG or GIF: %v", s.File, err)
	}
	var knots [][]float64
	var values []float64
	box := picture.Bounds()
	for k, n := range []int{box.Dx(), box.Dy()} {
		half := axes[k].Length() / float64(2*n)
		knots = append(knots, Linspace(axes[k].Min+half, axes[k].Max-half, n))
	}
	for x := box.Min.X; x < box.Max.X; x++ {
		for y := box.Max.Y - 1; y >= box.Min.Y; y-- {
			c := picture.At(x, y)
			_, _, _, opacity := c.RGBA()
			values = append(values, float64(uint32(color.Gray16Model.Convert(c).(color.Gray16).Y)+math.MaxUint16-opacity)/math.MaxUint16)
		}
	}
	return expr.NewTable(s.Name, knots, values)
}
