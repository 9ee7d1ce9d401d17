package pinnlib

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/google/renameio/v2"

	"github.com/rdlab-go/rdlab/internal/backend"
	"github.com/rdlab-go/rdlab/internal/expr"
	"github.com/rdlab-go/rdlab/pde"
	"github.com/rdlab-go/rdlab/pinnlib/internal/train"
)

// FormatVersion is the version of the files that Save writes.
const FormatVersion = 1

const (
	formatName     = "rdlab network"
	maxStoredBytes = 256 << 20
)

// stored is a saved Solution: gzipped JSON, so that damage fails a checksum.
type stored struct {
	Format  string
	Version int
	Problem string
	Report  pde.Report
	History []Checkpoint
	Pieces  []*piece
	Adam    *train.AdamState `json:",omitzero"`
}

// MarshalBinary returns the solution in the format that [Decode] reads.
func (s *Solution) MarshalBinary() ([]byte, error) {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	if err := json.NewEncoder(w).Encode(stored{formatName, FormatVersion, s.problem.String(), s.report, s.history, s.pieces, s.adam}); err != nil {
		return nil, err
	}
	err := w.Close()
	return buffer.Bytes(), err
}

// Decode reads a solution from the bytes of a saved file.
func Decode(data []byte) (*Solution, error) {
	var file stored
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxStoredBytes))
	}
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	switch {
	case file.Format == formatName && file.Version > FormatVersion:
		return nil, pde.InputErrorf("the network has format version %d, and this rdlab reads up to %d: upgrade rdlab", file.Version, FormatVersion)
	case err != nil:
		return nil, pde.InputErrorf("not a saved network, or a damaged one: %v", err)
	case file.Format != formatName || len(file.Pieces) == 0:
		return nil, pde.InputErrorf("not a saved network")
	}
	p, err := pde.Parse(file.Problem)
	if err != nil {
		return nil, fmt.Errorf("the saved network's problem: %w", err)
	}
	s := &Solution{problem: p, report: file.Report, history: file.History, adam: file.Adam}
	for _, saved := range file.Pieces {
		if saved == nil || saved.Window.Name != expr.T.Name || !(saved.Window.Length() > 0) {
			return nil, pde.InputErrorf("the saved network has no window of time")
		}
		if err := saved.Network.validate(p); err != nil {
			return nil, err
		}
		m := newModel(p, saved.Network, saved.Window, nil)
		if n := m.net.Size(); len(saved.Weights) != n || s.adam != nil && (len(s.adam.M) != n || len(s.adam.V) != n) {
			return nil, pde.InputErrorf("the saved network does not have the %d weights that its design needs", n)
		}
		s.pieces = append(s.pieces, m.piece(saved.Weights))
	}
	return s, nil
}

// Save writes the solution with its problem, history and optimiser state. The
// file is replaced whole or not at all.
func (s *Solution) Save(path string) error {
	data, err := s.MarshalBinary()
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666)
}

// Load reads a saved solution. Pass it as Options.From to train it further.
func Load(path string) (*Solution, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, pde.InputErrorf("%v", err)
	}
	s, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// MustLoad is Load for notebooks.
func MustLoad(path string) *Solution { return pde.Must(Load(path)) }

// cacheKey holds everything that a solve's result depends on.
func (o Options) cacheKey(p *pde.Problem) []string {
	o.Backend = backend.Resolve(o.Backend)
	key := []string{"pinn", p.String()}
	if o.From != nil {
		from, _ := o.From.MarshalBinary() // a Solution holds only finite numbers
		key = append(key, string(from))
	}
	if o.Recipe != nil && o.Recipe.Loss.Data != nil { // JSON has no NaN
		recipe := *o.Recipe
		key = append(key, fmt.Sprint(*recipe.Loss.Data))
		recipe.Loss.Data, o.Recipe = nil, &recipe
	}
	settings, err := json.Marshal(o)
	return append(key, string(settings), fmt.Sprint(err))
}
