package dbmf

// #include "calls.h"
import "C"

// Stats are a model's sizes and its error, all exact.
type Stats struct {
	// Rank is the number of factors now.
	Rank int
	// Rows and Columns count the lines that have a 1 or a factor.
	Rows, Columns int
	// Ones counts the cells that are 1.
	Ones uint64
	// Error is the sum of Missed, the 1s that no factor covers, and Extra, the 0s that some factor covers.
	Error, Missed, Extra uint64
	// Cost is MissCost × Missed + ExtraCost × Extra.
	Cost uint64
	// Bytes is the memory that the model holds.
	Bytes uint64
	// Events counts the events that have changed the model, across saves and loads.
	Events uint64
	// Skipped counts the optional steps left out for want of memory since the model was made or loaded.
	Skipped uint64
	// Work is a running count of the work of events and refinement. Only its differences mean anything.
	Work uint64
}

// A Factor is a group of rows and columns. It covers every cell where they cross.
type Factor struct {
	// ID is above 0, the same for as long as the factor lives, and never used again.
	ID uint64
	// Version rises whenever its rows or columns change.
	Version uint64
	// Rows and Columns count its members.
	Rows, Columns int
	// Ones counts the 1s among its cells.
	Ones uint64
	// Worth is how much the cost would rise without it.
	Worth int64
	// Density is the share of its cells that are 1s.
	Density float64
}

func factorOf(f C.dbmf_factor) Factor {
	return Factor{
		ID: uint64(f.id), Version: uint64(f.version), Rows: int(f.rows), Columns: int(f.columns),
		Ones: uint64(f.ones), Worth: int64(f.worth), Density: float64(f.density),
	}
}

// Stats returns the sizes and the error, in constant time.
func (m *Model) Stats() (Stats, error) {
	s := C.dbmf_stats{size: C.sizeof_dbmf_stats}
	err := m.read(func() error { return errorOf(C.dbmf_get_stats(m.handle, &s), nil) })
	return Stats{
		Rank: int(s.rank), Rows: int(s.rows), Columns: int(s.columns), Ones: uint64(s.ones),
		Error: uint64(s.error), Missed: uint64(s.missed), Extra: uint64(s.extra), Cost: uint64(s.cost),
		Bytes: uint64(s.bytes), Events: uint64(s.events), Skipped: uint64(s.skipped), Work: uint64(s.work),
	}, err
}

// DescriptionLength returns the Typed XOR DtM description length in bits, which AutoRank lowers.
func (m *Model) DescriptionLength() (float64, error) {
	var bits C.double
	err := m.read(func() error { return errorOf(C.dbmf_description_length(m.handle, &bits), nil) })
	return float64(bits), err
}

// Contains reports whether a cell is 1.
func (m *Model) Contains(row, column ID) (bool, error) {
	rowKey, rowName, rowLength := row.parts()
	columnKey, columnName, columnLength := column.parts()
	yes, err := m.ask(func() C.go_answer {
		return C.go_contains(m.handle, rowKey, rowName, rowLength, columnKey, columnName, columnLength)
	})
	return yes != 0, err
}

// Covers reports whether some factor covers a cell.
func (m *Model) Covers(row, column ID) (bool, error) {
	rowKey, rowName, rowLength := row.parts()
	columnKey, columnName, columnLength := column.parts()
	yes, err := m.ask(func() C.go_answer {
		return C.go_covers(m.handle, rowKey, rowName, rowLength, columnKey, columnName, columnLength)
	})
	return yes != 0, err
}

// Covering returns the ids of the factors that cover a cell.
func (m *Model) Covering(row, column ID) ([]uint64, error) {
	rowKey, rowName, rowLength := row.parts()
	columnKey, columnName, columnLength := column.parts()
	return factorIDs.list(m, func(out *C.uint64_t, room C.size_t) C.go_answer {
		return C.go_covering(m.handle, rowKey, rowName, rowLength, columnKey, columnName, columnLength, out, room)
	})
}

// Lines returns all rows or all columns.
func (m *Model) Lines(side Side) ([]ID, error) {
	return lineIDs.list(m, func(out *C.go_id, room C.size_t) C.go_answer {
		return C.go_lines(m.handle, C.dbmf_side(side), out, room)
	})
}

// Ones returns the lines of the other side where a line has a 1, in no particular order. An unknown line has none.
func (m *Model) Ones(side Side, line ID) ([]ID, error) {
	key, name, length := line.parts()
	return lineIDs.list(m, func(out *C.go_id, room C.size_t) C.go_answer {
		return C.go_line_ones(m.handle, C.dbmf_side(side), key, name, length, out, room)
	})
}

// FactorsOf returns the ids of the factors that a line is in. An unknown line is in none.
func (m *Model) FactorsOf(side Side, line ID) ([]uint64, error) {
	key, name, length := line.parts()
	return factorIDs.list(m, func(out *C.uint64_t, room C.size_t) C.go_answer {
		return C.go_line_factors(m.handle, C.dbmf_side(side), key, name, length, out, room)
	})
}

// Factors returns all factors.
func (m *Model) Factors() ([]Factor, error) {
	return factors.list(m, func(out *C.dbmf_factor, room C.size_t) C.go_answer {
		return C.go_factors(m.handle, out, room)
	})
}

// Factor returns the factor with this id.
func (m *Model) Factor(id uint64) (Factor, error) {
	var factor C.dbmf_factor
	err := m.read(func() error { return errorOf(C.dbmf_get_factor(m.handle, C.uint64_t(id), &factor), nil) })
	return factorOf(factor), err
}

// Members returns a factor's rows or columns.
func (m *Model) Members(factor uint64, side Side) ([]ID, error) {
	return lineIDs.list(m, func(out *C.go_id, room C.size_t) C.go_answer {
		return C.go_members(m.handle, C.uint64_t(factor), C.dbmf_side(side), out, room)
	})
}

// Gain returns how much lower the cost is with a known line in a factor than without, whether it is in now or not.
func (m *Model) Gain(factor uint64, side Side, line ID) (int64, error) {
	key, name, length := line.parts()
	return m.ask(func() C.go_answer {
		return C.go_gain(m.handle, C.uint64_t(factor), C.dbmf_side(side), key, name, length)
	})
}

// hasColumn reports whether the model, which the caller is reading, knows a column.
func (m *Model) hasColumn(column ID) bool {
	key, name, length := column.parts()
	return C.go_line_ones(m.handle, C.DBMF_COLUMNS, key, name, length, nil, 0).value > 0 ||
		C.go_line_factors(m.handle, C.DBMF_COLUMNS, key, name, length, nil, 0).value > 0
}

func (m *Model) ask(query func() C.go_answer) (value int64, err error) {
	err = m.read(func() error {
		answer := query()
		value = int64(answer.value)
		return errorOf(answer.status, nil)
	})
	return value, err
}
