package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/kernel/internal/cell"
)

var position = regexp.MustCompile(`^\S*(` + cell.LabelPattern + `):(\d+):(\d+): (.*)`)

// explain rewrites the compiler's messages to name cell and line, quotes the line, and adds the remedy where one is known.
func (s *Session) explain(ctx context.Context, messages string) error {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(messages), "\n") {
		m := position.FindStringSubmatch(line)
		if m == nil || s.cells[m[1]] == nil {
			if !strings.HasPrefix(line, "# ") {
				lines = append(lines, line)
			}
			continue
		}
		label, message, source := m[1], m[4], s.cells[m[1]]
		row, _ := strconv.Atoi(m[2])
		column, _ := strconv.Atoi(m[3])
		if row > len(source) { // the brace that closes main
			row, column = len(source), len(source[len(source)-1])+1
		}
		quoted := source[max(row, 1)-1]
		indent := []rune(quoted[:min(max(column, 1)-1, len(quoted))])
		for i, r := range indent {
			if r != '\t' {
				indent[i] = ' '
			}
		}
		lines = append(lines, fmt.Sprintf("%s: Line %d: %s", label, row, message), "    "+quoted, "    "+string(indent)+"^")
		remedy := s.remedy(ctx, message, quoted)
		if key := s.memory.KeyAt(label, row); key != "" && remedy == "" {
			remedy = fmt.Sprintf("This line is remembered from %s. Correct it and run that cell again, or forget it: %%rm %s", label, key)
		}
		if remedy != "" && !slices.Contains(lines, remedy) {
			lines = append(lines, remedy)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

const (
	identifier = `[\pL_][\pL\pN_]*`
	// An operand is a name or a number, a call, or a bracket with none inside.
	operand = `(?:[\pL\pN_.]+(?:\([^()]*\)|\[[^][]*\])?|\([^()]*\))`
	keep    = "write it with var, above %% and any other statement"
)

// habits are the mistakes of those who come from Python or from mathematics. Each is known by
// the compiler's message and by the line, whose groups the remedy may use.
var habits = []struct {
	message, line *regexp.Regexp
	remedy        string
}{
	{re(`U\+0023`), re(`#(.*)`), "A comment starts with // in Go: //$1"},
	{re(`rune literal|untyped rune constant.* as string`), re(`'([^']*)'`), `Text goes in double quotes in Go: "$1"`},
	{re(`cannot indirect|operator \^ not defined|truncated to`), re(`(` + operand + `)\s*(?:\*\*|\^)\s*(-?` + operand + `)`),
		"Go has no operator for powers: write math.Pow($1, $2)"},
	{re(`cannot indirect|operator \^ not defined`), re(`\*\*|\^`), "Go has no operator for powers: write math.Pow(x, y)"},
	{re(`^expected|^missing ','`), re(`^(?:%%)?\s*(func\s*(?:\([^()]*\)\s*)?` + identifier + `|import)\s*[(["]`),
		"Move $1 above %% and any statement: what follows those is the inside of a function."},
	{re(`^expected declaration`), re(``), "Statements go below %%."},
	{re(`^expected 'IDENT'`), re(`^func\s*\(.*\)\s*\{`), "A function needs a name, unless it stands below %%."},
	{re(`^declared and not used`), re(`^\s*var\s`), "Go refuses a name that is never used. To keep it for later cells, move it above %% and any statement."},
	{re(`^declared and not used`), re(`^(?:%%)?\s*(` + identifier + `(?:,\s*` + identifier + `)*)\s*:=`),
		"Go refuses a name that is never used. To keep it for later cells, " + keep + ": var $1 = ..."},
}

var (
	re = regexp.MustCompile

	undefined = re(`^undefined: (` + identifier + `)$`)
	cycle     = re(`^initialization cycle(?::| for) (` + identifier + `)`)
	noMember  = re(`^(` + identifier + `)\.` + identifier + ` (?:undefined|is not a type)`)
)

// remedy returns what to write instead of a line that drew a message, or "".
func (s *Session) remedy(ctx context.Context, message, line string) string {
	for _, h := range habits {
		if groups := h.line.FindStringSubmatchIndex(line); groups != nil && h.message.MatchString(message) {
			return string(h.line.ExpandString(nil, h.remedy, line, groups))
		}
	}
	subject := func(pattern *regexp.Regexp) string { return append(pattern.FindStringSubmatch(message), "", "")[1] }
	if name := subject(noMember) + subject(cycle); name != "" && s.selectsFromPackage(ctx, name, line) {
		if label := s.memory.Origin(name); label != "" {
			return fmt.Sprintf("The %s of %s hides the package %[1]s. Give it another name there, and forget this one: %%rm %[1]s", name, label)
		}
		return fmt.Sprintf("The variable %s hides the package %[1]s. Give it another name.", name)
	}
	if name := subject(cycle); name != "" {
		return fmt.Sprintf("A declaration replaces the earlier %s, so it cannot build on it. Give the new value a new name: var %[1]s2 = ...", name)
	}
	name := subject(undefined)
	if label := s.locals[name]; label != "" {
		return fmt.Sprintf("%s was made among the statements of %s, and ended with that cell. To keep it, %s: var %[1]s = ...", name, label, keep)
	}
	if name != "" && re(`^(?:%%)?\s*`+name+`\s*=[^=]`).MatchString(line) {
		return fmt.Sprintf("A new name needs a declaration: var %s = ... for all cells, or %[1]s := ... for this one.", name)
	}
	return ""
}

// selectsFromPackage reports whether a line has name.Member, where a package of that name exports Member.
func (s *Session) selectsFromPackage(ctx context.Context, name, line string) bool {
	return slices.ContainsFunc(re(name+`\.(`+identifier+`)`).FindAllStringSubmatch(line, -1), func(m []string) bool {
		f := s.infer(ctx, name, m[1:])
		return f != nil && f.exports[m[1]]
	})
}
