// Package cell reads GoNB's cell dialect, remembers declarations, and composes
// them into the program that a cell stands for.
package cell

import (
	"fmt"
	"strings"
	"unicode"
)

// A Command is a line that starts with % or !.
type Command struct {
	Name string // "%env", "%%", "!", ...
	Text string // the rest of the line
}

// FlagPackage is the name under which a generated main refers to package flag,
// so that a notebook may use the name flag for something else.
const FlagPackage = "_flag"

const openMain = "func main() { " + FlagPackage + ".Parse();"

// Split separates a cell into its commands and its Go source, which keeps the
// cell's line numbers. What follows %% becomes the body of main.
func Split(text string) (commands []Command, source string) {
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	closer := "" // of the raw string or comment that is open
	inMain := false
	for i := 0; i < len(lines); i++ {
		line := strings.TrimPrefix(lines[i], "//gonb:")
		switch {
		case closer == "" && strings.HasPrefix(line, "package "):
			lines[i] = ""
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
	if inMain {
		lines = append(lines, "}")
	}
	return commands, strings.Join(lines, "\n")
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
