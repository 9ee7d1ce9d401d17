package syntax

// An Operator joins the one or two arguments of an Operation. The zero Operator is none.
type Operator uint8

// The operators. Those before Or take one argument.
const (
	Negate Operator = iota + 1
	Not
	Or
	And
	Less
	LessEqual
	Greater
	GreaterEqual
	Equal
	NotEqual
	Add
	Subtract
	Multiply
	Divide
	Power
)

// How tightly operators bind.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
	atomLevel
)

var operators = [...]struct {
	text, tex string
	level     int
}{
	Negate: {"-", "-", signLevel}, Not: {"not ", `\text{not}\ `, notLevel},
	Or: {"or", `\ \text{or}\ `, orLevel}, And: {"and", `\ \text{and}\ `, andLevel},
	Less: {"<", "<", compareLevel}, LessEqual: {"<=", `\le`, compareLevel},
	Greater: {">", ">", compareLevel}, GreaterEqual: {">=", `\ge`, compareLevel},
	Equal: {"==", "=", compareLevel}, NotEqual: {"!=", `\ne`, compareLevel},
	Add: {"+", "+", sumLevel}, Subtract: {"-", "-", sumLevel},
	Multiply: {"*", `\,`, productLevel}, Divide: {"/", "/", productLevel}, Power: {"^", "^", powerLevel},
}

// IsLogical reports whether op gives a truth value.
func (op Operator) IsLogical() bool { return op != 0 && op.level() <= compareLevel }

func (op Operator) level() int { return operators[op].level }

// binaryOperator returns the operator of two arguments that text spells, or none.
func binaryOperator(text string) Operator {
	for op := Or; op <= Power; op++ {
		if operators[op].text == text {
			return op
		}
	}
	return 0
}
