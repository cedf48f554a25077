package dbmf

// #include <dbmf.h>
import "C"

import (
	"strconv"
	"unsafe"
)

// A Side is all rows, or all columns.
type Side uint32

// The two sides.
const (
	Rows    Side = C.DBMF_ROWS
	Columns Side = C.DBMF_COLUMNS
)

// An ID is a row or a column: an integer key or a name. Key(7) and Name("7") are different lines. IDs can be compared
// with == and used as map keys, and the zero ID is Key(0).
type ID struct {
	key   uint64
	name  string
	named bool
}

// Key returns the ID of an integer.
func Key(key uint64) ID { return ID{key: key} }

// Name returns the ID of any text or bytes, at most 65,536 of them.
func Name(name string) ID { return ID{name: name, named: true} }

// Key returns the integer, and whether the ID is one.
func (id ID) Key() (uint64, bool) { return id.key, !id.named }

// Name returns the name, and whether the ID is one.
func (id ID) Name() (string, bool) { return id.name, id.named }

// String returns the name, or the key in decimal.
func (id ID) String() string {
	if id.named {
		return id.name
	}
	return strconv.FormatUint(id.key, 10)
}

// emptyName stands for the bytes of "", since a nil name means a key.
var emptyName C.char

// parts returns the fields of a dbmf_id, without copying the name.
func (id ID) parts() (C.uint64_t, *C.char, C.size_t) {
	switch {
	case !id.named:
		return C.uint64_t(id.key), nil, 0
	case id.name == "":
		return 0, &emptyName, 0
	}
	// A string starts with the address of its bytes. unsafe.StringData says the same, but needs Go 1.20.
	return 0, *(**C.char)(unsafe.Pointer(&id.name)), C.size_t(len(id.name))
}

// idOf copies an id out of the library.
func idOf(id C.dbmf_id) ID {
	if id.name == nil {
		return Key(uint64(id.key))
	}
	return Name(C.GoStringN(id.name, C.int(id.length)))
}

// start returns the address of a slice's first item as a C type of the same layout, or nil if there is none.
func start[To, From any](items []From) *To {
	if len(items) == 0 {
		return nil
	}
	return (*To)(unsafe.Pointer(&items[0]))
}

// A packed list is a dbmf_ids in the form that holds no pointers. lengths is empty while all its ids are keys.
type packed struct {
	keys    []uint64
	lengths []uint32
	names   []byte
}

func pack(ids []ID) *packed {
	list := packed{keys: make([]uint64, 0, len(ids))}
	for _, id := range ids {
		list.push(id)
	}
	return &list
}

func (p *packed) push(id ID) {
	if !id.named {
		p.keys = append(p.keys, id.key)
		if len(p.lengths) > 0 {
			p.lengths = append(p.lengths, C.DBMF_IS_KEY)
		}
		return
	}
	for len(p.lengths) < len(p.keys) {
		p.lengths = append(p.lengths, C.DBMF_IS_KEY)
	}
	p.keys = append(p.keys, uint64(len(p.names)))
	p.lengths = append(p.lengths, uint32(narrow(len(id.name))))
	p.names = append(p.names, id.name...)
}

func (p *packed) reset() { *p = packed{p.keys[:0], p.lengths[:0], p.names[:0]} }

// slice returns the ids from one index up to another, which share the list's memory.
func (p *packed) slice(from, to int) *packed {
	part := packed{keys: p.keys[from:to], names: p.names}
	if len(p.lengths) > 0 {
		part.lengths = p.lengths[from:to]
	}
	return &part
}

// parts returns the fields of a dbmf_ids.
func (p *packed) parts() (C.size_t, *C.uint64_t, *C.uint32_t, *C.char, C.size_t) {
	return C.size_t(len(p.keys)), start[C.uint64_t](p.keys), start[C.uint32_t](p.lengths),
		start[C.char](p.names), C.size_t(len(p.names))
}

// narrow turns a number that does not fit 32 bits into one that is past every limit of the library, where a plain
// conversion could wrap it into range.
func narrow(number int) C.uint32_t {
	const tooLarge = C.DBMF_IS_KEY - 1
	if uint64(number) > tooLarge {
		return tooLarge
	}
	return C.uint32_t(number)
}
