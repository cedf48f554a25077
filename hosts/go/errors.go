package dbmf

// #include <dbmf.h>
import "C"

import "errors"

// The kinds of failure, for [errors.Is]. A call that its context stopped returns that context's error instead.
var (
	// ErrOutOfMemory means that the allocator refused or a [MemoryLimit] would be passed. The model stays usable.
	ErrOutOfMemory = errors.New("dbmf: out of memory")
	// ErrInvalidArgument means an argument that makes no sense.
	ErrInvalidArgument = errors.New("dbmf: invalid argument")
	// ErrLimitExceeded means that a documented limit would be passed.
	ErrLimitExceeded = errors.New("dbmf: limit exceeded")
	// ErrNoSuchFactor means that no living factor has the id.
	ErrNoSuchFactor = errors.New("dbmf: no such factor")
	// ErrCorrupt means that a snapshot is damaged, cut short or no snapshot at all.
	ErrCorrupt = errors.New("dbmf: damaged snapshot")
	// ErrNewerFormat means that a snapshot is from a later version of the library.
	ErrNewerFormat = errors.New("dbmf: newer format")
	// ErrIO means that a reader or a writer failed. The error matches theirs too.
	ErrIO = errors.New("dbmf: input or output failed")
	// ErrClosed means a call after Close.
	ErrClosed = errors.New("dbmf: closed")
	// ErrInternal means a fault in the library. A model that it was changing can only be closed.
	ErrInternal = errors.New("dbmf: internal error")
)

var kinds = map[C.dbmf_status]error{
	C.DBMF_OUT_OF_MEMORY:    ErrOutOfMemory,
	C.DBMF_INVALID_ARGUMENT: ErrInvalidArgument,
	C.DBMF_LIMIT_EXCEEDED:   ErrLimitExceeded,
	C.DBMF_NO_SUCH_FACTOR:   ErrNoSuchFactor,
	C.DBMF_CORRUPT:          ErrCorrupt,
	C.DBMF_NEWER_FORMAT:     ErrNewerFormat,
}

// A failure is one of the kinds above, in the library's own words, with the host's error if that was the cause.
type failure struct {
	kind    error
	message string
	cause   error
}

func (f *failure) Error() string        { return "dbmf: " + f.message }
func (f *failure) Is(target error) bool { return target == f.kind }
func (f *failure) Unwrap() error        { return f.cause }

func ioFailure(cause error) error { return &failure{ErrIO, cause.Error(), cause} }

// errorOf is nil for DBMF_OK. details is nil for a call that gives none.
func errorOf(status C.dbmf_status, details *C.dbmf_error) error {
	if status == C.DBMF_OK {
		return nil
	}
	kind, known := kinds[status]
	if !known {
		kind = ErrInternal
	}
	if details == nil {
		return &failure{kind, C.GoString(C.dbmf_status_message(status)), nil}
	}
	return &failure{kind, C.GoString(&details.message[0]), nil}
}
