package picture

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"slices"
)

// quantize reduces an opaque image to 256 colours. It takes the commonest
// colours first, skipping those too near one already taken; the gap grows until
// all are served. Flat areas thus keep their exact colour, and only the edges of
// lines and letters shift.
func quantize(img *image.RGBA) *image.Paletted {
	type tally struct {
		color     [4]uint8
		id, count int32
	}
	type stretch struct{ id, length int32 }
	var colors []tally
	runs, ids := make([]stretch, 0, len(img.Pix)/32), map[uint32]int32{}
	for pix := img.Pix; len(pix) > 0; {
		c, end := binary.LittleEndian.Uint32(pix), 4
		for end+4 <= len(pix) && binary.LittleEndian.Uint32(pix[end:end+4]) == c {
			end += 4
		}
		id, known := ids[c]
		if !known {
			id = int32(len(colors))
			ids[c], colors = id, append(colors, tally{[4]uint8(pix), id, 0})
		}
		colors[id].count += int32(end / 4)
		runs, pix = append(runs, stretch{id, int32(end / 4)}), pix[end:]
	}
	slices.SortFunc(colors, func(a, b tally) int { return cmp.Compare(b.count, a.count) })

	var taken [][4]uint8
	indices := make([]uint8, len(colors))
search:
	for gap := 32; ; gap *= 2 {
		taken = taken[:0]
		for rank, c := range colors {
			index, distance := nearest(taken, c.color)
			// The 200 commonest colours may lie closer together: they are the maps.
			if distance > gap || rank < 200 && distance > gap/32 {
				if len(taken) == 256 {
					continue search
				}
				index, taken = len(taken), append(taken, c.color)
			}
			indices[c.id] = uint8(index)
		}
		break
	}

	out := image.NewPaletted(img.Rect, nil)
	for _, c := range taken {
		out.Palette = append(out.Palette, color.RGBA{c[0], c[1], c[2], 255})
	}
	pix := out.Pix
	for _, run := range runs {
		index, dots := indices[run.id], pix[:run.length]
		for i := range dots {
			dots[i] = index
		}
		pix = pix[run.length:]
	}
	return out
}

// nearest returns the index of the colour nearest to c, and its squared distance.
func nearest(colors [][4]uint8, c [4]uint8) (index, distance int) {
	distance = math.MaxInt
	for i, other := range colors {
		r, g, b := int(c[0])-int(other[0]), int(c[1])-int(other[1]), int(c[2])-int(other[2])
		if d := r*r + g*g + b*b; d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}
