// Package bench holds what the Go benchmarks share.
package bench

import (
	"bufio"
	"log"
	"os"
	"strconv"
	"strings"
)

// Rank is the rank of every model.
const Rank = 30

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Read reads a file of row<TAB>column integers.
func Read(path string) (rows, columns []uint64) {
	file := Must(os.Open(path))
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		row, column, _ := strings.Cut(lines.Text(), "\t")
		rows, columns = append(rows, Must(strconv.ParseUint(row, 10, 64))), append(columns, Must(strconv.ParseUint(column, 10, 64)))
	}
	Check(lines.Err())
	return rows, columns
}
