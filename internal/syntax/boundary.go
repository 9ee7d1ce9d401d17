package syntax

// WholeBoundary is the place of a condition that holds wherever no other does.
const WholeBoundary = "boundary"

// The words that name a geometry.
const (
	Spherical   = "spherical"
	Cylindrical = "cylindrical"
)

// placed reads any `on ...` after some equalities, which makes them conditions.
func (p *parser) placed(statements []Statement) []Statement {
	if !p.peek(0).isWord("on") {
		return statements
	}
	p.next++
	if p.peek(0).isWord("the") && p.peek(1).isWord(WholeBoundary) {
		p.next++
	}
	place := p.formula(orLevel)
	if equals := p.peek(0); equals.is("=") {
		equals.Failf("a place is a comparison; write ==, as in on x == 0")
	}
	for i := range statements {
		statements[i].Kind, statements[i].Terms = Placed, append(statements[i].Terms, place)
	}
	return statements
}

// noFlux reads the two words, with or without `on boundary`.
func (p *parser) noFlux(s Statement) Statement {
	p.next += 2
	if p.peek(0).isWord("on") && p.peek(1).isWord(WholeBoundary) {
		p.next += 2
	}
	if next := p.peek(0); next.kind == nameToken {
		next.Failf("no flux stands alone, and holds wherever nothing else is said; for one species or place write u_n = 0 on x == 0")
	}
	return Statement{Position: s.Position, Kind: NoFlux}
}

// geometry reads `spherical r` or `cylindrical r`.
func (p *parser) geometry() Statement {
	word := p.take()
	if p.peek(0).kind != nameToken {
		p.unexpected("the radius, as in " + word.text + " r")
	}
	return Statement{Position: word.Position, Kind: Geometry, Word: word.text, Name: p.take().text}
}

func (t token) isWord(word string) bool { return t.kind == nameToken && t.text == word }

// startsCondition reports whether the rest of the statement has no =, so that in
// where (x - 1)^2 < 1 the first word is no name.
func (p *parser) startsCondition() bool {
	for n := 1; p.peek(n).kind != endToken; n++ {
		if p.peek(n).is("=") {
			return false
		}
	}
	return true
}
