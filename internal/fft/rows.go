package fft

import (
	"unsafe"

	"github.com/rdlab-go/rdlab/internal/lanes"
)

// A rowBatch is up to a batch of adjacent rows.
type rowBatch struct {
	rows int
	row  int // the place of the first in a slab
	node int // the place of its first node among the values
}

func (p *Plan) batchesInPlane() int { return (p.nodes[1] + batch - 1) / batch }
func (p *Plan) batches() int        { return p.nodes[2] * p.batchesInPlane() }

func (p *Plan) batch(i int) rowBatch {
	z, y := i/p.batchesInPlane(), i%p.batchesInPlane()*batch
	return rowBatch{rows: min(batch, p.nodes[1]-y), row: z*p.slots[1] + y, node: (z*p.nodes[1] + y) * p.nodes[0]}
}

func (p *Plan) eachBatch(do func(w *worker, b rowBatch)) {
	p.team.Do(p.batches(), func(worker, i int) { do(p.workers[worker], p.batch(i)) })
}

func (p *Plan) synthesizeRows(w *worker, values, partial []float64, f Field, b rowBatch) {
	p.inSlabs(partial, b).read(w.rows.first)
	p.lines[0].synthesize(w.rows, w.rows, f.Odd[0], f.Derivative[0], w.scratch)
	p.inValues(values, b).write(w.rows.first)
}

func (p *Plan) analyzeRows(w *worker, partial, values []float64, f Field, b rowBatch) {
	p.inValues(values, b).read(w.rows.first)
	p.lines[0].analyze(w.rows, w.rows, f.Odd[0], w.scratch)
	p.inSlabs(partial, b).write(w.rows.first)
}

// A matrix is a batch of rows, each stored in runs of a batch of columns.
type matrix struct {
	first         unsafe.Pointer
	rows, columns int
	row, run      int // bytes from one to the next
}

func (p *Plan) inSlabs(partial []float64, b rowBatch) matrix {
	return matrix{unsafe.Add(lanes.Address(partial, p.Len()), b.row*element), b.rows, p.slots[0], element, 8 * p.slab}
}

func (p *Plan) inValues(values []float64, b rowBatch) matrix {
	return matrix{lanes.Address(values, b.rows*p.nodes[0]), b.rows, p.nodes[0], 8 * p.nodes[0], element}
}

func (m matrix) at(row, column int) *float64 {
	return (*float64)(unsafe.Add(m.first, row*m.row+int(uint(column)/batch)*m.run+int(uint(column)%batch)*8))
}

// read transposes the matrix into a strip of adjacent elements, with 0 for missing rows.
func (m matrix) read(to unsafe.Pointer) {
	elements := unsafe.Slice((*[batch]float64)(to), m.columns)
	if m.rows < batch {
		clear(elements)
	}
	done := m.blocks(to, func(inMatrix, inStrip lanes.Blocks, count int) { lanes.Transpose(inStrip, inMatrix, count) })
	for row := range m.rows {
		for column := done; column < m.columns; column++ {
			elements[column][row] = *m.at(row, column)
		}
	}
}

// write is the reverse of read.
func (m matrix) write(from unsafe.Pointer) {
	elements := unsafe.Slice((*[batch]float64)(from), m.columns)
	done := m.blocks(from, lanes.Transpose)
	for row := range m.rows {
		for column := done; column < m.columns; column++ {
			*m.at(row, column) = elements[column][row]
		}
	}
}

// blocks pairs the square blocks of a full batch of rows with their places in a
// strip, and returns the number of columns that they cover.
func (m matrix) blocks(strip unsafe.Pointer, move func(inMatrix, inStrip lanes.Blocks, count int)) int {
	runs := m.columns / batch
	if m.rows < batch || runs == 0 {
		return 0
	}
	for row := 0; row < batch; row += lanes.Width {
		for column := 0; column < batch; column += lanes.Width {
			move(lanes.Blocks{First: unsafe.Pointer(m.at(row, column)), Row: m.row, Next: m.run},
				lanes.Blocks{First: unsafe.Add(strip, column*element+8*row), Row: element, Next: batch * element}, runs)
		}
	}
	return runs * batch
}
