// An operation is a byte with its kind and a flag for each id that is text, and then both ids.
// An integer is LEB128, and a text is its length in LEB128 and its UTF-8 bytes.
#include "storage/operation.h"

#include "base/key.h"

#define KIND_MASK 0x3f
#define IS_TEXT(side) (0x40 << (side))
#define MAX_NUMBER_BYTES 10

Operation operation_remove_line(dbmf_side side, dbmf_id line) {
  Operation operation = {.kind = side == DBMF_ROWS ? OPERATION_REMOVE_ROW : OPERATION_REMOVE_COLUMN};
  operation.ids[side] = line;
  return operation;
}

int operation_append(Buffer *buffer, const Operation *operation) {
  const dbmf_id *ids = operation->ids;
  TRY(buffer_reserve(buffer, 1 + 2 * MAX_NUMBER_BYTES + ids[0].length + ids[1].length));
  unsigned char *out = buffer->bytes + buffer->size;
  *out++ = (unsigned char)(operation->kind | (ids[0].name ? IS_TEXT(0) : 0) | (ids[1].name ? IS_TEXT(1) : 0));
  for (int side = 0; side < 2; side++) {
    uint64_t number = ids[side].name ? ids[side].length : ids[side].key;
    for (; number >= 0x80; number >>= 7) *out++ = (unsigned char)(number | 0x80);
    *out++ = (unsigned char)number;
    if (ids[side].name) out = (unsigned char *)memcpy(out, ids[side].name, ids[side].length) + ids[side].length;
  }
  buffer->size = (size_t)(out - buffer->bytes);
  return SQLITE_OK;
}

Reader reader_of(const void *bytes, size_t size) {
  const unsigned char *start = bytes;
  return (Reader){start, size ? start + size : start};
}

static bool read_number(Reader *reader, uint64_t *number) {
  *number = 0;
  for (int shift = 0; shift < 64 && reader->next != reader->end; shift += 7) {
    unsigned char byte = *reader->next++;
    *number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

bool operation_read(Reader *reader, Operation *operation) {
  Reader rest = *reader;
  if (rest.next == rest.end) return false;
  unsigned char head = *rest.next++;
  if ((head & KIND_MASK) > OPERATION_REFINE) return false;
  operation->kind = (OperationKind)(head & KIND_MASK);
  for (int side = 0; side < 2; side++) {
    uint64_t number;
    if (!read_number(&rest, &number)) return false;
    if (head & IS_TEXT(side)) {
      if (number > MAX_KEY_BYTES || number > (uint64_t)(rest.end - rest.next)) return false;
      operation->ids[side] = dbmf_name((const char *)rest.next, (size_t)number);
      rest.next += number;
    } else {
      operation->ids[side] = dbmf_key(number);
    }
  }
  *reader = rest;
  return true;
}
