package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rdlab-go/rdlab/internal/testenv"
)

// A Firefox is a tab of headless Firefox, driven through its Marionette protocol.
// Unlike a [Page], it does not watch for errors.
type Firefox struct {
	t          testing.TB
	connection net.Conn
	replies    *bufio.Reader
	sent       int
}

// firefoxSettings let Marionette choose a free port, and keep Firefox from looking up any host.
const firefoxSettings = `user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);`

// NewFirefox starts the Firefox that is on PATH, or skips the test if there is none.
func NewFirefox(t testing.TB) *Firefox {
	t.Helper()
	program, profile := executable(t, "firefox-esr", "firefox"), t.TempDir()
	f := &Firefox{t: t}
	f.check(os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	f.check(cmd.Start())
	t.Cleanup(func() {
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // with its content processes
		cmd.Wait()
	})
	testenv.Eventually(t, "Firefox listens", func() bool {
		port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if len(port) > 0 {
			f.connection, _ = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return f.connection != nil
	})
	t.Cleanup(func() { f.connection.Close() })
	f.replies = bufio.NewReader(f.connection)
	f.receive() // the greeting
	f.call("NewSession", object{"timeouts": object{"script": timeout.Milliseconds()}})
	return f
}

type object = map[string]any

func (f *Firefox) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal("Firefox:", err)
	}
}

// receive reads one message: its length, a colon, and JSON.
func (f *Firefox) receive() []byte {
	f.t.Helper()
	f.check(f.connection.SetDeadline(time.Now().Add(timeout)))
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	f.check(err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.replies, message)
	f.check(err)
	return message
}

// call runs a WebDriver command, and returns its value.
func (f *Firefox) call(command string, parameters object) any {
	f.t.Helper()
	f.sent++
	request, err := json.Marshal([]any{0, f.sent, "WebDriver:" + command, parameters})
	f.check(err)
	_, err = fmt.Fprintf(f.connection, "%d:%s", len(request), request)
	f.check(err)
	var failure *struct{ Error, Message string }
	var result struct{ Value any }
	f.check(json.Unmarshal(f.receive(), &[]any{nil, nil, &failure, &result}))
	if failure != nil {
		f.t.Fatalf("Firefox: %s: %s", failure.Error, failure.Message)
	}
	return result.Value
}

func (f *Firefox) eval(expression string) any {
	f.t.Helper()
	return f.call("ExecuteScript", object{"script": "return (" + expression + "\n)", "args": []any{}})
}

// Open loads an address on loopback.
func (f *Firefox) Open(address string) {
	f.t.Helper()
	f.call("Navigate", object{"url": address})
}

// Do runs JavaScript statements, which may use await.
func (f *Firefox) Do(statements string) {
	f.t.Helper()
	f.eval(awaited(statements))
}

// Wait returns once a JavaScript expression is truthy.
func (f *Firefox) Wait(condition string) {
	f.t.Helper()
	testenv.Eventually(f.t, condition, func() bool { return f.eval("!!("+condition+")") == true })
}

// Click clicks the middle of the element that a JavaScript expression gives.
func (f *Firefox) Click(element string) {
	f.t.Helper()
	at := f.eval(middleOf(element)).([]any)
	f.perform("pointer", object{"type": "pointerMove", "x": at[0], "y": at[1]}, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// Press types a key.
func (f *Firefox) Press(key Key) {
	f.t.Helper()
	f.perform("key", object{"type": "keyDown", "value": key.webDriver}, object{"type": "keyUp", "value": key.webDriver})
}

func (f *Firefox) perform(device string, actions ...object) {
	f.t.Helper()
	f.call("PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}
