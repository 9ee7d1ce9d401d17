package syntax

import (
	"fmt"
	"strings"
)

// Suggestion returns a remedy naming the known word that word may be a slip
// for, or "".
func Suggestion(word string, known []string) string {
	const (
		longWord       = 5  // a longer one may have two slips
		shortestPrefix = 3  // that counts as one slip
		longest        = 40 // bounds the work of a comparison
	)
	best, least := "", 1
	if len(word) > longWord {
		least = 2
	}
	for _, k := range known {
		if len(word) > longest || len(k) > longest {
			continue
		}
		a, b := strings.ToLower(word), strings.ToLower(k)
		d := editDistance(a, b)
		if min(len(a), len(b)) >= shortestPrefix && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)) {
			d = min(d, 1)
		}
		if d < len(word) && (d < least || d == least && best == "") {
			best, least = k, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s?)", best)
}

// editDistance counts the insertions, deletions and changes that turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
