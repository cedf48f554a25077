package dbmf

// #include "calls.h"
import "C"

import (
	"context"
	"io"
	"unsafe"
)

// pieces are a snapshot in memory.
type pieces [][]byte

// Save writes a snapshot, and returns its size. hostBytes are the caller's own, such as a position in a log, and come
// back from [Model.HostBytes].
//
// Queries go on throughout. Changes wait only while the snapshot is taken into memory, at a few bytes for each 1 plus
// the names, and never for w.
func (m *Model) Save(ctx context.Context, w io.Writer, hostBytes []byte) (int64, error) {
	var snapshot pieces
	err := m.inTurn(ctx, func() error {
		return (&call{ctx: ctx, out: &snapshot}).run(func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
			return C.go_save(m.handle, start[C.char](hostBytes), C.size_t(len(hostBytes)), context, details)
		})
	})
	if err != nil {
		return 0, err
	}
	var written int64
	for _, piece := range snapshot {
		if err := ctx.Err(); err != nil {
			return written, err
		}
		size, err := w.Write(piece)
		written += int64(size)
		if err == nil && size < len(piece) {
			err = io.ErrShortWrite
		}
		if err != nil {
			return written, ioFailure(err)
		}
	}
	return written, nil
}

// WriteTo is Save with no context and no host bytes. It makes a Model an [io.WriterTo].
func (m *Model) WriteTo(w io.Writer) (int64, error) { return m.Save(context.Background(), w, nil) }

// Load reads and validates a snapshot, and not a byte past it. The model goes on exactly as the saved one would have.
func Load(ctx context.Context, r io.Reader, memory ...MemoryOption) (*Model, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var handle *C.dbmf_model
	err := (&call{ctx: ctx, in: r}).run(func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.dbmf_load(C.dbmf_read_fn(C.dbmfGoRead), memoryOf(memory), progress, context, &handle, details)
	})
	if err != nil {
		return nil, err
	}
	return own(handle), nil
}

// HostBytes returns the caller's bytes from the snapshot that the model was loaded from, or nil.
func (m *Model) HostBytes() (hostBytes []byte, err error) {
	err = m.read(func() error {
		var bytes unsafe.Pointer
		var size C.size_t
		status := C.dbmf_host_bytes(m.handle, &bytes, &size)
		hostBytes = append(hostBytes, unsafe.Slice((*byte)(bytes), size)...)
		return errorOf(status, nil)
	})
	return hostBytes, err
}
