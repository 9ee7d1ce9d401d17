package display

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"

	"github.com/rdlab-go/rdlab/kernel/internal/pipe"
)

// failing is taken by the first goroutine that fails, and never released.
var failing sync.Mutex

// Fail ends a cell with err as its one message, without a stack trace. Outside
// a notebook it panics with err.
func Fail(err error) {
	if !InNotebook() {
		panic(err)
	}
	failing.Lock()
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if os.Getenv(pipe.TakesFailure) != "" {
		Show(map[string]any{pipe.FailureType: err.Error()})
	} else {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, remedyUnderGoNB())
	}
	os.Exit(1)
}

// Interruptible returns a context for work that was given none. In a notebook
// the stop button cancels it; elsewhere signals keep their usual effect. Call
// the second result when the work is over: if the button was pressed, it ends the cell.
func Interruptible() (context.Context, context.CancelFunc) {
	if !InNotebook() {
		return context.WithCancel(context.Background())
	}
	pressed := make(chan os.Signal, 1)
	signal.Notify(pressed, os.Interrupt)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	return ctx, func() {
		stop()
		signal.Stop(pressed)
		if len(pressed) > 0 {
			Fail(context.Canceled)
		}
	}
}

// stackLimit is room for the stacks of the failing goroutine and the main one, which come first.
const stackLimit = 1 << 18

// remedyUnderGoNB names the variable that is being initialised, if any. GoNB
// remembers it although it fails, and so fails every later cell in the same way.
func remedyUnderGoNB() string {
	stacks := make([]byte, stackLimit)
	_, frame, _ := strings.Cut(string(stacks[:runtime.Stack(stacks, true)]), "\nmain.init()\n\t")
	path, rest, _ := strings.Cut(frame, ".go:")
	var line int
	fmt.Sscan(rest, &line)
	source, err := os.ReadFile(path + ".go")
	if err != nil {
		return ""
	}
	name := variableAt(source, line)
	forget := "%rm " + name
	if name == "_" { // GoNB gives it a random key
		forget = "%reset"
	}
	return fmt.Sprintf("This happened in var %s, which GoNB initialises again in every cell. Correct it and run that cell again, or forget it: %s\n", name, forget)
}

// variableAt returns the first name of the declaration that covers a line of
// GoNB's program, which has all its variables in one group.
func variableAt(source []byte, line int) (name string) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, source, nil, 0)
	depth, previous := 0, token.ILLEGAL
	for pos, tok, text := s.Scan(); tok != token.EOF && file.Line(pos) <= line; pos, tok, text = s.Scan() {
		switch tok {
		case token.LPAREN, token.LBRACE, token.LBRACK:
			depth++
		case token.RPAREN, token.RBRACE, token.RBRACK:
			depth--
		case token.IDENT:
			if depth == 1 && (previous == token.LPAREN || previous == token.SEMICOLON) {
				name = text
			}
		}
		previous = tok
	}
	return name
}
