package grid

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"

	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/internal/ode"
	"github.com/rdlab-go/rdlab/pde"
)

// storedHistory is a History without what can be computed again.
type storedHistory struct {
	Space        []pde.Axis
	Frame        Frame
	Spacings     []Spacing
	Ghost, Width int
	Splines      bool
	Parities     [][expr.MaxAxes]Parity
	Times        []float64
	States       [][]byte // Gob takes far longer over numbers.
}

// GobEncode implements [gob.GobEncoder].
func (h *History) GobEncode() ([]byte, error) {
	d := storedHistory{Frame: h.Frame, Spacings: h.Grid.Spacings(), Ghost: h.Grid.Axes[0].Ghost, Width: h.Width, Parities: h.Parities, Splines: h.Grid.Axes[0].Splines, Times: h.Times}
	for _, a := range h.Grid.Axes {
		d.Space = append(d.Space, a.Axis)
	}
	for _, state := range h.States {
		data, _ := binary.Append(nil, binary.LittleEndian, state) // It cannot fail for a []float64.
		d.States = append(d.States, data)
	}
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(d)
	return buffer.Bytes(), err
}

// GobDecode implements [gob.GobDecoder].
func (h *History) GobDecode(data []byte) error {
	var d storedHistory
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&d); err != nil {
		return err
	}
	*h = History{Grid: New(d.Space, d.Spacings, d.Ghost), Frame: d.Frame, Width: d.Width, Parities: d.Parities, Trajectory: ode.Trajectory{Times: d.Times}}
	if d.Splines {
		h.Grid = NewSplines(d.Space, d.Spacings, d.Width)
	}
	for _, data := range d.States {
		state := make([]float64, len(data)/8)
		if _, err := binary.Decode(data, binary.LittleEndian, state); err != nil {
			return err
		}
		h.States = append(h.States, state)
	}
	return nil
}
