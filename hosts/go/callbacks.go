package dbmf

// #include <dbmf.h>
import "C"

import (
	"context"
	"io"
	"runtime/cgo"
	"unsafe"
)

// A call holds what the callbacks of one call into the library need, and what went wrong in them.
type call struct {
	ctx    context.Context
	in     io.Reader
	out    *pieces
	filter func(ID) bool

	err      error // why a callback said stop
	panicked bool
	panic    any
}

// run makes a call with callbacks. Their panic is raised again once the library has returned, and their error is
// returned in place of the library's, even if that is none.
func (c *call) run(body func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status) error {
	handle := cgo.NewHandle(c)
	defer handle.Delete()
	var details C.dbmf_error
	status := body(unsafe.Pointer(&handle), &details)
	if c.panicked {
		panic(c.panic)
	}
	if c.err != nil {
		return c.err
	}
	return errorOf(status, &details)
}

// callback runs the host's code, unless it has failed before, and keeps its panic from unwinding through the library.
// It returns 0 to go on.
func callback(context unsafe.Pointer, body func(*call) error) (stop C.int) {
	c := (*cgo.Handle)(context).Value().(*call)
	if c.panicked || c.err != nil {
		return 1
	}
	c.panicked = true
	defer func() {
		if c.panicked {
			c.panic = recover()
		}
		if c.panicked || c.err != nil {
			stop = 1
		}
	}()
	c.err = body(c)
	c.panicked = false
	return 0
}

//export dbmfGoProgress
func dbmfGoProgress(context unsafe.Pointer, _work, _cost C.uint64_t) C.int {
	return callback(context, func(c *call) error { return c.ctx.Err() })
}

//export dbmfGoWrite
func dbmfGoWrite(context, bytes unsafe.Pointer, size C.size_t) C.int {
	return callback(context, func(c *call) error {
		*c.out = append(*c.out, C.GoBytes(bytes, C.int(size)))
		return c.ctx.Err()
	})
}

//export dbmfGoRead
func dbmfGoRead(context, buffer unsafe.Pointer, capacity C.size_t, filled *C.size_t) C.int {
	return callback(context, func(c *call) error {
		size, err := io.ReadAtLeast(c.in, unsafe.Slice((*byte)(buffer), capacity), 1)
		*filled = C.size_t(size)
		if err != nil && err != io.EOF {
			return ioFailure(err)
		}
		return nil
	})
}

//export dbmfGoFilter
func dbmfGoFilter(context unsafe.Pointer, column C.dbmf_id) (accepted C.bool) {
	callback(context, func(c *call) error {
		accepted = C.bool(c.filter(idOf(column)))
		return nil
	})
	return accepted
}
