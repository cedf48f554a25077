package dbmf

// #include "calls.h"
import "C"

import (
	"context"
	"runtime"
	"sync"
	"unsafe"
)

// A Model is a binary matrix and a Boolean factorization of it that follows every change. Make one with [New] or
// [Load], and close it when done: its memory is outside Go's heap.
type Model struct {
	// turn is held for the whole of a change or a save, so that those wait here. One that waited for access instead
	// would keep new queries out for as long.
	turn turn
	// access is held alone only while the library changes the model. Its deferred release also keeps the finalizer away.
	access  sync.RWMutex
	errands errands
	// handle is nil after Close. Either lock allows reading it.
	handle *C.dbmf_model
	// details belongs to the holder of turn.
	details C.dbmf_error
}

// New makes an empty model.
func New(options Options, memory ...MemoryOption) (*Model, error) {
	var handle *C.dbmf_model
	var details C.dbmf_error
	if err := errorOf(C.dbmf_create(options.c(), memoryOf(memory), &handle, &details), &details); err != nil {
		return nil, err
	}
	return own(handle), nil
}

func own(handle *C.dbmf_model) *Model {
	m := &Model{handle: handle}
	runtime.SetFinalizer(m, (*Model).Close)
	return m
}

// Close waits for the calls under way and frees the model. Later calls return [ErrClosed], but another Close is harmless.
func (m *Model) Close() error {
	m.turn.Lock()
	defer m.turn.Unlock()
	m.access.Lock()
	defer m.access.Unlock()
	handle := m.handle
	m.handle = nil
	return errorOf(C.dbmf_destroy(handle), nil)
}

// inTurn runs body on an open model that nothing else changes meanwhile.
func (m *Model) inTurn(ctx context.Context, body func() error) error {
	if err := m.turn.wait(ctx); err != nil {
		return err
	}
	defer m.turn.Unlock()
	if m.handle == nil {
		return ErrClosed
	}
	return body()
}

// change makes a call that has the model alone, and whose progress callback watches ctx.
func (m *Model) change(ctx context.Context, body func(unsafe.Pointer, *C.dbmf_error) C.dbmf_status) error {
	return m.inTurn(ctx, func() error {
		m.access.Lock()
		defer m.access.Unlock()
		return (&call{ctx: ctx}).run(body)
	})
}

// read runs a query on an open model.
func (m *Model) read(query func() error) error {
	m.access.RLock()
	defer m.access.RUnlock()
	if m.handle == nil {
		return ErrClosed
	}
	return query()
}

// Options returns the settings, with the defaults filled in.
func (m *Model) Options() (Options, error) {
	options := C.dbmf_options{size: C.sizeof_dbmf_options}
	err := m.read(func() error { return errorOf(C.dbmf_get_options(m.handle, &options), nil) })
	return optionsOf(options), err
}

// SetOptions replaces the settings. A lower rank drops the weakest factors at once, new costs recount the model, and
// tiling can be turned on only while no 0 is covered.
func (m *Model) SetOptions(options Options) error {
	return m.change(context.Background(), func(_ unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.dbmf_set_options(m.handle, options.c(), details)
	})
}

// Fit factorizes all the cells anew. Queries wait for it.
//
// If ctx ends first, Fit returns its error. A [Search] has then still kept its best factors so far, if they beat the
// model's own, and the other methods have changed nothing.
func (m *Model) Fit(ctx context.Context, options FitOptions) error {
	return m.change(ctx, func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.dbmf_fit(m.handle, options.c(), progress, context, details)
	})
}

// Refine flips lines into and out of factors while that lowers the cost. Queries wait for it.
//
// If ctx ends first, Refine keeps what it has done and returns the context's error.
func (m *Model) Refine(ctx context.Context) error {
	return m.change(ctx, func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.dbmf_refine(m.handle, 0, progress, context, nil, details)
	})
}

// Members are the rows and columns of a factor that the host supplies.
type Members struct{ Rows, Columns []ID }

// SetFactors replaces the factors. Unknown lines are made, and a factor with an empty side is left out.
func (m *Model) SetFactors(ctx context.Context, factors []Members) error {
	var heights, widths []C.size_t
	var rowIDs, columnIDs []ID
	for _, factor := range factors {
		heights, rowIDs = append(heights, C.size_t(len(factor.Rows))), append(rowIDs, factor.Rows...)
		widths, columnIDs = append(widths, C.size_t(len(factor.Columns))), append(columnIDs, factor.Columns...)
	}
	rows, rowKeys, rowLengths, rowNames, rowSize := pack(rowIDs).parts()
	columns, columnKeys, columnLengths, columnNames, columnSize := pack(columnIDs).parts()
	return m.change(ctx, func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.go_set_factors(m.handle, C.size_t(len(factors)),
			start[C.size_t](heights), rows, rowKeys, rowLengths, rowNames, rowSize,
			start[C.size_t](widths), columns, columnKeys, columnLengths, columnNames, columnSize, context, details)
	})
}

// progress stops a call once the context of its [call] is done.
var progress = C.dbmf_progress_fn(C.dbmfGoProgress)
