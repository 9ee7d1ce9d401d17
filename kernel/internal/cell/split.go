// Package cell reads GoNB's cell dialect, remembers declarations, and composes
// them into the program that a cell stands for.
package cell

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"unicode"
)

// A Command is a line that starts with % or !.
type Command struct {
	Name string // "%env", "%%", "!", ...
	Text string // the rest of the line
}

// Reserved returns the imports of generated code, given the path of this module.
// Their names leave a notebook free to use flag or chart for something else.
func Reserved(module string) []Import {
	return []Import{{"_flag", "flag"}, {"_fmt", "fmt"}, {"_os", "os"}, {"_chart", module + "/chart"}}
}

const openMain = "func main() { _flag.Parse();"

// Split separates a cell into its commands and its Go source, which keeps the
// cell's positions. The body of main is what follows %%, or without that, the
// first statement and all after it.
func Split(text string) (commands []Command, source string) {
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	closer := "" // of the raw string or comment that is open
	inMain := false
	for i := 0; i < len(lines); i++ {
		line := strings.TrimPrefix(lines[i], "//gonb:")
		switch {
		case closer == "" && strings.HasPrefix(line, "package "):
			lines[i] = ""
		case closer == "" && strings.HasPrefix(line, "%%") && line == lines[i] && isCode(parseCommand(line), lines[i+1:]):
			lines[i], closer = "  "+line[2:], stillOpen(line, "")
			if !inMain {
				lines[i], inMain = openMainAt(i+1, 1)+lines[i], true
			}
		case closer == "" && (strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!")):
			line, lines[i] = strings.TrimSpace(line), ""
			for strings.HasSuffix(line, `\`) && i+1 < len(lines) {
				i++
				line, lines[i] = strings.TrimSuffix(line, `\`)+" "+strings.TrimSpace(lines[i]), ""
			}
			command := parseCommand(line)
			commands = append(commands, command)
			if (command.Name == "%%" || command.Name == "%main") && !inMain {
				lines[i], inMain = openMain, true
			}
		default:
			closer = stillOpen(lines[i], closer)
		}
	}
	source = strings.Join(lines, "\n")
	if inMain {
		return commands, source + "\n}"
	}
	return commands, encloseStatements(source)
}

// openMainAt opens main in front of a position, which the text after it keeps.
func openMainAt(line, column int) string {
	return fmt.Sprintf("%s/*line :%d:%d*/", openMain, line, column)
}

var (
	quotation = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	goSyntax  = regexp.MustCompile("[({`]|:=|\\s\\S?=\\s|\\+\\+")
)

// isCode reports whether a %% has Go on its line, rather than the program's
// arguments. Those are flags, or plain words with statements below to read them.
func isCode(c Command, below []string) bool {
	if c.Name != "%%" || c.Text == "" || c.Text[0] == '-' {
		return false
	}
	return goSyntax.MatchString(quotation.ReplaceAllString(c.Text, "")) || strings.TrimSpace(strings.Join(below, "")) == ""
}

// encloseStatements opens main at the first thing that is not a declaration.
func encloseStatements(source string) string {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", Header(nil)+source, parser.AllErrors|parser.SkipObjectResolution)
	for _, d := range file.Decls {
		if _, bad := d.(*ast.BadDecl); bad {
			at := fset.PositionFor(d.Pos(), false)
			offset := at.Offset - len(Header(nil))
			return source[:offset] + openMainAt(at.Line-1, at.Column) + source[offset:] + "\n}"
		}
	}
	return source
}

// Unfinished reports whether a cell ends inside brackets, a raw string or a
// comment, or on a line that calls for another.
func Unfinished(text string) bool {
	text = strings.TrimRight(text, " \t")
	_, source := Split(text)
	_, err := parser.ParseFile(token.NewFileSet(), "", Header(nil)+source, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		first := list[0]
		atEnd := first.Pos.Offset >= len(Header(nil)+source)-len("}")
		return atEnd || strings.HasPrefix(first.Msg, "raw string literal not") || strings.HasPrefix(first.Msg, "comment not")
	}
	return strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "%%")
}

func parseCommand(line string) Command {
	end := len(line)
	if strings.HasPrefix(line, "!*") {
		end = 2
	} else if line[0] == '!' {
		end = 1
	} else if space := strings.IndexFunc(line, unicode.IsSpace); space >= 0 {
		end = space
	}
	return Command{line[:end], strings.TrimSpace(line[end:])}
}

// stillOpen scans a line of Go that begins inside a token ended by closer, if
// that is not empty. It returns the closer of the token left open at its end.
func stillOpen(line, closer string) string {
	for i := 0; i < len(line); i++ {
		rest := line[i:]
		switch {
		case closer != "" && strings.HasPrefix(rest, closer):
			i += len(closer) - 1
			closer = ""
		case (closer == `"` || closer == "'") && rest[0] == '\\':
			i++
		case closer != "":
		case strings.HasPrefix(rest, "//"):
			return ""
		case strings.HasPrefix(rest, "/*"):
			i++
			closer = "*/"
		case rest[0] == '`' || rest[0] == '"' || rest[0] == '\'':
			closer = rest[:1]
		}
	}
	if closer == `"` || closer == "'" {
		return "" // these cannot span lines; the parser will say so
	}
	return closer
}

// Args splits the command's text at white space. Double quotes group, and
// within them \n, \t, \" and \\ are escapes.
func (c Command) Args() ([]string, error) {
	var args []string
	var arg strings.Builder
	started, quoted, escaped := false, false, false
	for _, r := range c.Text + " " {
		switch {
		case escaped:
			if control, ok := map[rune]rune{'n': '\n', 't': '\t'}[r]; ok {
				r = control
			}
			arg.WriteRune(r)
			escaped = false
		case quoted && r == '\\':
			escaped = true
		case r == '"':
			quoted, started = !quoted, true
		case quoted || !unicode.IsSpace(r):
			arg.WriteRune(r)
			started = true
		case started:
			args, started = append(args, arg.String()), false
			arg.Reset()
		}
	}
	if quoted {
		return nil, fmt.Errorf("%s: a quotation mark is not closed", c.Name)
	}
	return args, nil
}
