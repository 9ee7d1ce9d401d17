package expr

// RoundingScale returns a formula that, times the unit of rounding, bounds the
// error in e to first order, if each field and each operation is rounded. It far
// exceeds |e| where terms cancel.
func (e Expr) RoundingScale() Expr {
	return Fold(func(e Expr, scales []Expr) Expr {
		if e.Op() == Constant || e.Op() == Variable && !e.Symbol().IsField() {
			return Num(0)
		}
		sum, args := e.Abs(), e.Args()
		for k, scale := range scales {
			unit := []Expr{Num(0), Num(0), Num(0)}[:len(args)]
			unit[k] = Num(1)
			sum = sum.Add(operations[e.Op()].chain(e, args[0], args[len(args)-1], unit).Abs().Mul(scale))
		}
		return sum
	}, e.Expand())[0]
}
