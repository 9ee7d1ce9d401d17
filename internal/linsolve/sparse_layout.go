package linsolve

import "slices"

// findBorders gives each front the later unknowns that its pivots or its
// children's borders touch, and each child its border's places in the parent.
func (s *Sparse) findBorders(graph Pattern) {
	seenBy := make([]*front, len(s.order))
	var border []int32
	for _, f := range s.fronts {
		border = border[:0]
		add := func(rank int32) {
			if int(rank) >= f.first+f.pivots && seenBy[rank] != f {
				seenBy[rank] = f
				border = append(border, rank)
			}
		}
		for _, i := range s.unknowns(f) {
			for _, j := range graph.row(i) {
				add(s.rank[j])
			}
		}
		for _, child := range f.children {
			for _, rank := range child.border {
				add(rank)
			}
		}
		slices.Sort(border)
		f.border = slices.Clone(border)
		for _, child := range f.children {
			f.placeBorder(child)
		}
	}
}

// placeBorder finds the places in f of a child's border, and their runs.
func (f *front) placeBorder(child *front) {
	child.inParent = make([]int32, len(child.border))
	for k, rank := range child.border {
		place := int32(f.index(rank))
		child.inParent[k] = place
		if k == 0 || place != child.inParent[k-1]+1 || int(place) == f.pivots {
			child.runs = append(child.runs, run{start: int32(k), place: place})
		}
		child.runs[len(child.runs)-1].length++
	}
}

// index returns the place in the front of one of its unknowns, given by rank.
func (f *front) index(rank int32) int {
	if int(rank) < f.first+f.pivots {
		return int(rank) - f.first
	}
	k, _ := slices.BinarySearch(f.border, rank)
	return f.pivots + k
}

// planForks gives forks to the large fronts near the root, and returns the
// number of entries in the factors of f and the fronts below it.
func (s *Sparse) planForks(f *front, depth int) (stored int) {
	for _, child := range f.children {
		stored += s.planForks(child, depth+1)
	}
	if depth < forkDepth && stored >= forkEntries {
		f.fork = newFork(s, f.children[0])
	}
	return stored + f.stored()
}

// stackUpdates lays out the updates of f and the fronts below it from the offset
// at, and returns the greatest offset used. A subtree needs only its root's
// update once it is done, so its sibling reuses the rest unless they run at once.
func stackUpdates(f *front, at int, assign func(f *front, at int)) (end int) {
	assign(f, at)
	at += len(f.border) * len(f.border)
	end = at
	for _, child := range f.children {
		end = max(end, stackUpdates(child, at, assign))
		at += len(child.border) * len(child.border)
		if f.fork != nil {
			at = end
		}
	}
	return end
}

// lengths returns how many numbers the fronts' panels, updates and shares of a solve take.
func (s *Sparse) lengths() (panels, updates, shares int) {
	for _, f := range s.fronts {
		panels += f.stored()
		shares += f.size()
	}
	return panels, stackUpdates(s.root(), 0, func(*front, int) {}), shares
}

// allocate makes the storage for factoring and solving.
func (s *Sparse) allocate() {
	n := len(s.order)
	panelsLength, updatesLength, sharesLength := s.lengths()
	panels, updates, shares := make([]float64, panelsLength), make([]float64, updatesLength), make([]float64, sharesLength)
	swaps := make([]int32, n)
	// Left panels fill the storage from its start and right panels from its end,
	// so that each pass of a solve reads one stream upward.
	for _, f := range s.fronts {
		left, right := f.pivots*f.size(), len(panels)-f.pivots*len(f.border)
		f.left, f.right, panels = panels[:left], panels[right:], panels[left:right]
		f.x, shares = shares[:f.size()], shares[f.size():]
		f.swaps = swaps[f.first:][:f.pivots]
	}
	stackUpdates(s.root(), 0, func(f *front, at int) { f.update = updates[at:][:len(f.border)*len(f.border)] })
	s.scale, s.values = make([]float64, n), make([]float64, len(s.pattern.Columns))
	s.rhs, s.correction, s.trial = make([]float64, n), make([]float64, n), make([]float64, n)
	s.placeEntries()
}

// placeEntries gives each entry of the matrix to the front that eliminates the
// earlier of its row and column.
func (s *Sparse) placeEntries() {
	n, p := len(s.order), s.pattern
	owner := make([]int32, n) // the index of each rank's front
	for k, f := range s.fronts {
		for rank := f.first; rank < f.first+f.pivots; rank++ {
			owner[rank] = int32(k)
		}
	}
	each := func(visit func(k int32, panel int, e entry)) {
		for i, row := range s.rank {
			for e := p.RowStart[i]; e < p.RowStart[i+1]; e++ {
				column := s.rank[p.Columns[e]]
				k := owner[min(row, column)]
				f := s.fronts[k]
				panel, index := f.place(f.index(row), f.index(column))
				visit(k, panel, entry{e, int32(index)})
			}
		}
	}
	counts, entries := make([][2]int, len(s.fronts)), make([]entry, len(p.Columns))
	each(func(k int32, panel int, _ entry) { counts[k][panel]++ })
	for k, f := range s.fronts {
		for panel, count := range counts[k] {
			f.entries[panel], entries = entries[:0:count], entries[count:]
		}
	}
	each(func(k int32, panel int, e entry) {
		list := &s.fronts[k].entries[panel]
		*list = append(*list, e)
	})
}
