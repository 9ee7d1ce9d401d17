package syntax

// guess reads what follows the word in guess u = ..., or in guess u(x,y,z) = ...
func (p *parser) guess() Statement {
	left := p.atom()
	for _, a := range left.Args {
		if a.Kind != Name {
			a.Failf("a guess holds everywhere; write guess %s = ...", left.Text)
		}
	}
	p.expect("=", "=, as in guess u = ...")
	return Statement{Position: left.Position, Kind: Guess, Name: left.Text, Terms: []*Term{left, p.formula(orLevel)}}
}
