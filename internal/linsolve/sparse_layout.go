package linsolve

import "slices"

// findBorders gives each front the later unknowns that its pivots or its
// children's borders touch, and each child its border's places in the parent.
func (s *Sparse) findBorders(graph Pattern) {
	seenBy, place := make([]*front, len(s.order)), make([]int32, len(s.order))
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
		f.number(place)
		for _, child := range f.children {
			child.inParent = make([]int32, len(child.border))
			for k, rank := range child.border {
				child.inParent[k] = place[rank]
			}
		}
	}
}

// number sets place, at the rank of each of the front's unknowns, to its index in the front.
func (f *front) number(place []int32) {
	for k := range f.pivots {
		place[f.first+k] = int32(k)
	}
	for k, rank := range f.border {
		place[rank] = int32(f.pivots + k)
	}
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
	for _, f := range s.fronts {
		f.panels, panels = panels[:f.stored()], panels[f.stored():]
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
	next := make([]int32, n+1) // where the entries of each rank go
	for i := range int32(n) {
		for _, j := range p.row(i) {
			next[min(s.rank[i], s.rank[j])+1]++
		}
	}
	for k := range n {
		next[k+1] += next[k]
	}
	entries := make([]entry, next[n])
	for _, f := range s.fronts {
		f.entries = entries[next[f.first]:next[f.first+f.pivots]]
	}
	rows := make([]int32, len(p.Columns))
	for i := range int32(n) {
		for e := p.RowStart[i]; e < p.RowStart[i+1]; e++ {
			k := min(s.rank[i], s.rank[p.Columns[e]])
			entries[next[k]].value, rows[e] = e, i
			next[k]++
		}
	}
	place := make([]int32, n)
	for _, f := range s.fronts {
		f.number(place)
		for k, e := range f.entries {
			row, column := place[s.rank[rows[e.value]]], place[s.rank[p.Columns[e.value]]]
			f.entries[k].place = int32(f.place(int(row), int(column)))
		}
	}
}
