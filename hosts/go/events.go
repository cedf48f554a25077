package dbmf

// #include "calls.h"
import "C"

import "context"

// Add sets a cell to 1, making its lines if they are new. It reports whether that changed the model.
func (m *Model) Add(row, column ID) (bool, error) { return m.update(C.DBMF_ADD, row, column) }

// Remove sets a cell to 0, and reports whether that changed the model.
func (m *Model) Remove(row, column ID) (bool, error) { return m.update(C.DBMF_REMOVE, row, column) }

// RemoveLine erases a row or a column: its id, its 1s and its memberships. It reports whether there was one.
func (m *Model) RemoveLine(side Side, line ID) (bool, error) {
	return m.update(removalOf(side), line, line)
}

func removalOf(side Side) C.dbmf_operation {
	switch side {
	case Rows:
		return C.DBMF_REMOVE_ROW
	case Columns:
		return C.DBMF_REMOVE_COLUMN
	}
	// No operation has this number, so the library refuses it.
	return 255
}

func (m *Model) update(operation C.dbmf_operation, row, column ID) (changed bool, err error) {
	rowKey, rowName, rowLength := row.parts()
	columnKey, columnName, columnLength := column.parts()
	err = m.inTurn(context.Background(), func() error {
		m.access.Lock()
		defer m.access.Unlock()
		answer := C.go_update(m.handle, operation, rowKey, rowName, rowLength, columnKey, columnName, columnLength, &m.details)
		changed = answer.value != 0
		return errorOf(answer.status, &m.details)
	})
	return changed, err
}

// A Batch collects events for [Model.Apply], which is much faster than a call for each. The zero Batch is empty. Only one
// goroutine may fill it at a time.
type Batch struct {
	operations    []C.dbmf_operation
	rows, columns packed
}

// Add appends the event of [Model.Add].
func (b *Batch) Add(row, column ID) { b.push(C.DBMF_ADD, row, column) }

// Remove appends the event of [Model.Remove].
func (b *Batch) Remove(row, column ID) { b.push(C.DBMF_REMOVE, row, column) }

// RemoveLine appends the event of [Model.RemoveLine].
func (b *Batch) RemoveLine(side Side, line ID) {
	if side == Rows {
		b.push(removalOf(side), line, ID{})
	} else {
		b.push(removalOf(side), ID{}, line)
	}
}

// Len returns the number of events.
func (b *Batch) Len() int { return len(b.operations) }

// Reset empties the batch, and keeps its memory for the next events.
func (b *Batch) Reset() {
	b.operations = b.operations[:0]
	b.rows.reset()
	b.columns.reset()
}

func (b *Batch) push(operation C.dbmf_operation, row, column ID) {
	b.operations = append(b.operations, operation)
	if row.named || column.named || len(b.rows.lengths)+len(b.columns.lengths) > 0 {
		b.rows.push(row)
		b.columns.push(column)
		return
	}
	// Two calls would cost more than all the rest of a plain event.
	b.rows.keys = append(b.rows.keys, row.key)
	b.columns.keys = append(b.columns.keys, column.key)
}

// A Result says how far a batch got.
type Result struct {
	// Applied counts the events that were applied, from the start: all of them unless there was an error.
	Applied int
	// Changed counts those among them that changed the model.
	Changed int
}

// Apply applies events in order, up to the first that fails or until ctx ends. No other change and no save comes between
// them, but queries go on, and may see the first part of the batch.
func (m *Model) Apply(ctx context.Context, batch *Batch) (Result, error) {
	return m.apply(ctx, batch.operations, &batch.rows, &batch.columns)
}

// AddKeys is Apply for additions with integer ids: it sets the cell of rows[i] and columns[i] for each i, with no copy.
func (m *Model) AddKeys(ctx context.Context, rows, columns []uint64) (Result, error) {
	if len(rows) != len(columns) {
		return Result{}, &failure{ErrInvalidArgument, "a batch needs as many rows as columns", nil}
	}
	return m.apply(ctx, nil, &packed{keys: rows}, &packed{keys: columns})
}

// stride is the most events for which a batch keeps queries waiting.
const stride = 1024

// apply takes nil operations to mean that all are additions.
func (m *Model) apply(ctx context.Context, operations []C.dbmf_operation, rows, columns *packed) (done Result, err error) {
	err = m.inTurn(ctx, func() error {
		for done.Applied < len(rows.keys) {
			if err := ctx.Err(); err != nil {
				return err
			}
			from, to := done.Applied, done.Applied+stride
			if to > len(rows.keys) {
				to = len(rows.keys)
			}
			var first *C.dbmf_operation
			if operations != nil {
				first = &operations[from]
			}
			count, rowKeys, rowLengths, rowNames, rowSize := rows.slice(from, to).parts()
			_, columnKeys, columnLengths, columnNames, columnSize := columns.slice(from, to).parts()
			var part C.dbmf_batch
			m.errands.around(func() {
				m.access.Lock()
				defer m.access.Unlock()
				part = C.go_update_batch(m.handle, first, count, rowKeys, rowLengths, rowNames, rowSize,
					count, columnKeys, columnLengths, columnNames, columnSize, &m.details)
			})
			done.Applied += int(part.applied)
			done.Changed += int(part.changed)
			if err := errorOf(m.details.status, &m.details); err != nil {
				return err
			}
		}
		return nil
	})
	return done, err
}
