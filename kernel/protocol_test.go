package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-zeromq/zmq4"
	"github.com/rdlab-go/rdlab/internal/testenv"
	"github.com/rdlab-go/rdlab/kernel/internal/wire"
)

// send sends a cell without waiting for it.
func send(t *testing.T, channel wire.Channel, code string) string {
	t.Helper()
	id, err := channel.Send(nil, "execute_request", object{"code": code, "silent": false, "store_history": true})
	if err != nil {
		t.Fatal(err)
	}
	return id
}

type executeReply struct {
	Status string
	Count  int `json:"execution_count"`
}

// replyOf waits for the reply to a cell.
func replyOf(t *testing.T, c *Client, id string) executeReply {
	t.Helper()
	for {
		select {
		case <-c.alive.Done():
			t.Fatal(errKernelEnded)
		case m := <-c.inbox:
			var reply executeReply
			if m.Parent.ID == id && m.Header.Type == "execute_reply" && json.Unmarshal(m.Content, &reply) == nil {
				return reply
			}
		}
	}
}

// startStubborn sends a cell that ignores interrupts and has a child, and returns the IDs of the request and of both processes.
func startStubborn(t *testing.T, c *Client) (request string, processes []int) {
	t.Helper()
	request = send(t, c.shell, `%%
signal.Ignore(os.Interrupt)
child := exec.Command("sleep", "600")
child.Start()
os.WriteFile("pids", fmt.Appendln(nil, os.Getpid(), child.Process.Pid), 0o600)
child.Wait()`)
	testenv.Eventually(t, "the cell has started", func() bool {
		text, _ := os.ReadFile(filepath.Join(c.process.Dir, "pids"))
		for field := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(field)
			processes = append(processes, pid)
		}
		return processes != nil
	})
	return request, processes
}

func running(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func TestInterruptAlwaysWorks(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	request, processes := startStubborn(t, c)
	c.Interrupt()
	if status := replyOf(t, c, request).Status; status != "error" {
		t.Errorf("an interrupted cell's status is %q", status)
	}
	testenv.Eventually(t, "the cell's processes have ended", func() bool { return !slices.ContainsFunc(processes, running) })

	// A build that never ends, interrupted by signal as some front ends do.
	stall := filepath.Join(c.process.Dir, "stall")
	if err := os.WriteFile(stall, []byte("#!/bin/sh\ntouch \"$0.started\"\nsleep 600\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	request = send(t, c.shell, "%goflags -toolexec="+stall+"\nvar lost = 1")
	testenv.Eventually(t, "the build has started", func() bool { _, err := os.Stat(stall + ".started"); return err == nil })
	c.process.Process.Signal(os.Interrupt)
	if status := replyOf(t, c, request).Status; status != "error" {
		t.Errorf("an interrupted build's status is %q", status)
	}
	testenv.WantText(t, mustRun(t, c, "%list").Stream("stdout"), "nothing is remembered")
}

func TestErrorStopsQueuedCells(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	failing := send(t, c.shell, "!until [ -e queued ]; do sleep 0.01; done\nnot go")
	queued := send(t, c.shell, "!touch ran")
	os.WriteFile(filepath.Join(c.process.Dir, "queued"), nil, 0o600)
	if first, second := replyOf(t, c, failing), replyOf(t, c, queued); first != (executeReply{"error", 1}) || second != (executeReply{"aborted", 1}) {
		t.Errorf("the replies are %v and %v", first, second)
	}
	if got := mustRun(t, c, "!ls").Stream("stdout"); got != "queued\n" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestUncountedCellsLeaveTheLastOneAlone(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	mustRun(t, c, "var a = 1\nvar b = a + 1 // as first written")
	for _, content := range []object{{"code": "var a = \"\"", "silent": true}, {"code": "%list", "store_history": false}} {
		id, _ := c.shell.Send(nil, "execute_request", content)
		if reply := replyOf(t, c, id); reply != (executeReply{"ok", 1}) {
			t.Errorf("%v has the reply %v", content, reply)
		}
	}
	testenv.WantText(t, mustFail(t, c, "b"), "Cell[1]: Line 2", "as first written")
}

func TestUnknownCommIsClosed(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	c.shell.Send(nil, "comm_open", object{"comm_id": "c1", "target_name": "jupyter.widget", "data": object{}})
	send(t, c.shell, "")
	for m := range c.inbox {
		if m.Header.Type == "comm_close" || m.Header.Type == "execute_input" {
			testenv.WantText(t, string(m.Content), `"comm_id":"c1"`)
			return
		}
	}
}

func TestStalledClientHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	conn, err := wire.ReadConnection(c.process.Args[len(c.process.Args)-1])
	if err != nil {
		t.Fatal(err)
	}
	stalled := zmq4.NewSub(t.Context(), wire.Quiet)
	defer stalled.Close()
	if err := errors.Join(stalled.Dial(conn.Endpoint(conn.IOPub)), stalled.SetOption(zmq4.OptionSubscribe, "")); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	const count = 100 // of 200 kB, which is more than the system and zmq4 buffer
	outputs, err := c.Execute(ctx, fmt.Sprintf("for range %d { display.HTML(strings.Repeat(\"x\", 1e5)) }", count))
	if err != nil || len(outputs) != count {
		t.Errorf("%d outputs arrived, and then %v", len(outputs), err)
	}
}

func TestWrongSignatureIsDropped(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	for _, key := range []string{"another key", ""} {
		wrong := c.shell
		wrong.Key = key
		send(t, wrong, "!touch wrong")
	}
	c.shell.SendMulti(zmq4.NewMsgFromString([]string{"<IDS|MSG>", "too short"}))
	if got := mustRun(t, c, "!touch right; ls").Stream("stdout"); got != "right\n" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestFloodIsBounded(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	outputs := mustRun(t, c, `%%
for range 1500 {
	display.HTML("x")
}
line := strings.Repeat("é", 500) + "\n"
for range 100_000 {
	os.Stdout.WriteString(line)
}
fmt.Println("the end")`)
	text := outputs.Stream("stdout")
	if len(outputs) > 1100 || len(text) > 1200_000 || !strings.HasSuffix(text, "the end\n") {
		t.Errorf("%d outputs, with %d bytes of text", len(outputs), len(text))
	}
	if strings.Contains(text[:1_000_000], "\uFFFD") {
		t.Error("a character was cut in two")
	}
	testenv.WantText(t, outputs.Stream("stderr"), "bytes left out", "500 outputs left out")
}

func TestKernelLeavesNothingBehind(t *testing.T) {
	for _, kind := range []Kind{Builtin, GoNB} {
		for name, end := range map[string]func(*Client){
			"shut down":  func(c *Client) { c.control.Send(nil, "shutdown_request", object{"restart": false}) },
			"terminated": (*Client).terminate,
			"killed":     func(c *Client) { syscall.Kill(-c.process.Process.Pid, syscall.SIGKILL) },
		} {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				t.Parallel()
				temp := t.TempDir()
				c := start(t, kind, "TMPDIR="+temp)
				_, processes := startStubborn(t, c)
				end(c)
				testenv.Eventually(t, "the kernel has ended", func() bool { return c.alive.Err() != nil })
				testenv.Eventually(t, "the cell's processes have ended", func() bool { return !slices.ContainsFunc(processes, running) })
				testenv.Eventually(t, "the temporary files are gone", func() bool { left, _ := os.ReadDir(temp); return len(left) == 0 })
			})
		}
	}
}

// ask sends a request about the place in code that is marked by ‸.
func ask(t *testing.T, c *Client, kind, code string, reply any) {
	t.Helper()
	before, after, _ := strings.Cut(code, "‸")
	content := object{"code": before + after, "cursor_pos": utf8.RuneCountInString(before), "detail_level": 0}
	if err := c.call(t.Context(), kind, content, reply, func(*wire.Message) {}); err != nil {
		t.Fatal(err)
	}
}

func TestCompletionAndHelp(t *testing.T) {
	t.Parallel()
	c := start(t, Builtin)
	mustRun(t, c, "// front finds the front.\nfunc front(level float64) int { return 0 }\n\n// log is the record.\nvar log strings.Builder")
	for code, want := range map[string]string{
		"%%\nfmt.Printl‸":                       "Println",
		"%%\n// é😀\nx := display.Mark‸(\"\")":   "Markdown",
		"%%\nif true { fmt.Println(fron‸":       "front",
		"fmt.Printl‸":                           "Println",
		"var n = 1\nspeed := n\nf(spee‸":        "speed",
		"%% log.WriteS‸":                        "WriteString",
		"%%\nlog.WriteS‸":                       "WriteString",
		"%%\nspeed := 1\n_ = spee‸":             "speed",
		"%%\nstrco‸":                            "strconv",
		"var u = url.URL{Scheme: \"a\", RawQ‸}": "RawQuery",
		"import s \"sort\"\nvar b = s.IntsAre‸": "IntsAreSorted",
		"%%\ntime.Now().Add(time.Hour).Weekd‸":  "Weekday",
		"type in struct{ deep int }\ntype out struct{ *in }\nvar d = out{}.dee‸": "deep",
	} {
		var reply struct {
			Matches []string
			Start   int `json:"cursor_start"`
			End     int `json:"cursor_end"`
		}
		ask(t, c, "complete_request", code, &reply)
		if typed := string([]rune(code)[reply.Start:reply.End]); !slices.Equal(reply.Matches, []string{want}) || typed == "" || !strings.HasPrefix(want, typed) {
			t.Errorf("%q completes %q to %q, want %q", code, typed, reply.Matches, want)
		}
	}
	for code, want := range map[string][]string{
		"%%\nstrings.Rep‸eat(\"a\", 2)":             {"func strings.Repeat(s string, count int) string", "count copies"},
		"%%\ndisplay.Warn(fmt.Sprint(1), ‸":         {"func display.Warn(message string)", "hard to miss"},
		"%%\nfront(‸)":                              {"func front(level float64) int", "finds the front"},
		"front(‸":                                   {"finds the front"},
		"regexp.MustCom‸pile":                       {"panics", "func regexp.Compile(", "leftmost-first"},
		"pde.MustClassic(\"\").MustWith(‸":          {"func (*pde.Problem).With("},
		"var p = pde.MustParse(`u_t = u*(1 - ‸u)`)": {"periodic x", "func pde.Parse("},
		"%%\nlog‸":                                  {"var log strings.Builder", "the record"},
		"var e os.PathError‸":                       {"PathError"},
		"var e url.UR‸L":                            {"RawQuery", "encoded query", "represents a parsed URL"},
		"%%\ndispl‸ay.Warn(\"\")":                   {"shows rich output"},
	} {
		var reply struct{ Data map[string]string }
		ask(t, c, "inspect_request", code, &reply)
		testenv.WantText(t, reply.Data["text/plain"], want...)
	}
	// No place in a broken cell may upset the kernel.
	broken := "import (\n\"fmt\n%env\ntype T struct{ T; x.y }\nfunc (.) f[(\n%%\na := []int{1: .b}; fmt..X(`"
	for i := range broken {
		ask(t, c, "complete_request", broken[:i]+"‸"+broken[i:], &struct{}{})
		ask(t, c, "inspect_request", broken[:i]+"‸", &struct{}{})
	}
}
