// Package advice words a remedy for its reader: as Go in a cell or a program, and as flags on the command line.
package advice

// CommandLine is set by the rdlab command, before it does anything else.
var CommandLine bool

// Either returns the Go or the flags that do the same thing.
func Either(inGo, asFlags string) string {
	if CommandLine {
		return asFlags
	}
	return inGo
}
