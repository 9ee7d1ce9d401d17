package pde

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
)

// MaxExportValues limits the points times the species of an export.
const MaxExportValues = 50_000_000

// Export writes s to a .csv or .npz file, as [WriteCSV] or [WriteNPZ] does. A
// file already there is replaced only once the new one is complete.
func Export(path string, s Solution, n int) error {
	write := map[string]func(io.Writer, Solution, int) error{".csv": WriteCSV, ".npz": WriteNPZ}[strings.ToLower(filepath.Ext(path))]
	if write == nil {
		return InputErrorf("cannot export to %s; end the name in .csv or .npz", path)
	}
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer f.Cleanup()
	if err := write(f, s, n); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// exportAxes returns the coordinates of an export along each axis.
func exportAxes(p *Problem, n int) ([][]float64, error) {
	n = cmp.Or(n, 101)
	total := float64(len(p.Species)) * math.Pow(float64(n), float64(len(p.Space)+1)) * p.members()
	if n < 2 || total > MaxExportValues {
		return nil, InputErrorf("cannot export %d points an axis: there must be at least 2, and at most %d values in all", n, MaxExportValues)
	}
	return p.axisValues(n), nil
}

// WriteCSV writes s with a row for each point of a uniform grid, and a column
// for each axis and species. The grid has n points on each space and time axis
// (101 if n is 0), and a few values of each parameter of a family.
func WriteCSV(w io.Writer, s Solution, n int) error {
	p := s.Problem()
	axes, header := p.Axes(), axisNames(p.Axes())
	coordinates, err := exportAxes(p, n)
	if err != nil {
		return err
	}
	for _, species := range p.Species {
		header = append(header, species.Name)
	}
	labels := make([][]string, len(axes))
	for k := range axes {
		for _, v := range coordinates[k] {
			labels[k] = append(labels[k], strconv.FormatFloat(v, 'g', 15, 64)+",")
		}
	}
	out := bufio.NewWriterSize(w, 1<<16)
	out.WriteString(strings.Join(header, ",") + "\n")
	values := s.Eval(Mesh(axes, coordinates...))
	for j := range values[0] {
		row, rest := out.AvailableBuffer(), j
		for _, l := range labels {
			row, rest = append(row, l[rest%len(l)]...), rest/len(l)
		}
		for _, column := range values {
			row = append(strconv.AppendFloat(row, column[j], 'g', -1, 64), ',')
		}
		row[len(row)-1] = '\n'
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteNPZ writes s for numpy.load, on the grid of [WriteCSV]: a vector for each
// axis, and for each species an array indexed [t, x] or [t, y, x]. The
// parameters of a family come first, the last one outermost.
func WriteNPZ(w io.Writer, s Solution, n int) error {
	p := s.Problem()
	coordinates, err := exportAxes(p, n)
	if err != nil {
		return err
	}
	archive, shape := zip.NewWriter(w), ""
	for k, a := range p.Axes() {
		length := strconv.Itoa(len(coordinates[k]))
		if err := writeArray(archive, a.Name, length+",", coordinates[k]); err != nil {
			return err
		}
		shape = strings.TrimSuffix(length+", "+shape, ", ")
	}
	for i, values := range s.Eval(Mesh(p.Axes(), coordinates...)) {
		if err := writeArray(archive, p.Species[i].Name, shape, values); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeArray adds an uncompressed array in version 1.0 of the NPY format, whose
// header is padded to a multiple of 64 bytes.
func writeArray(archive *zip.Writer, name, shape string, values []float64) error {
	const magic = "\x93NUMPY\x01\x00"
	header := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + shape + "), }"
	header += strings.Repeat(" ", 63-(len(magic)+2+len(header))%64) + "\n"
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
	if err != nil {
		return err
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
