package testenv

import (
	"bufio"
	"io"
	"net"
	"regexp"
	"testing"
	"time"
)

// Eventually returns once done does, and ends the test after two minutes.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

var labAddress = regexp.MustCompile(`http://(127\.0\.0\.1:[1-9]\d*)/\S*`)

// AwaitLab reads JupyterLab's log up to its address, and returns both once the
// server listens: Jupyter prints the address before it binds the port.
// The rest of the log is discarded.
func AwaitLab(t testing.TB, log io.Reader) (address, printed string) {
	t.Helper()
	for lines := bufio.NewScanner(log); lines.Scan(); {
		printed += lines.Text() + "\n"
		if match := labAddress.FindStringSubmatch(lines.Text()); match != nil {
			go io.Copy(io.Discard, log)
			Eventually(t, "JupyterLab listens", func() bool {
				connection, err := net.Dial("tcp", match[1])
				return err == nil && connection.Close() == nil
			})
			return match[0], printed
		}
	}
	t.Fatalf("JupyterLab printed no address:\n%s", printed)
	return "", ""
}
