// Allocators that keep accounts and fail on request. The tests are linked with --wrap for malloc and its kin, and call
// none of them, so every call of a __wrap_ function is the library's.
#include <errno.h>

#include "support.h"

void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_realloc(void* block, size_t size);
int __real_posix_memalign(void** block, size_t alignment, size_t size);
void __real_free(void* block);

static size_t countdown, refused, calls, blocks;
static bool failing_for_good;

void fail_allocation(size_t nth, bool for_good) {
  countdown = nth;
  failing_for_good = for_good;
}

void heal_allocator(void) { countdown = 0; }
size_t refusals(void) { return refused; }
size_t global_calls(void) { return calls; }
size_t global_blocks(void) { return blocks; }

static bool refuse(void) {
  if (countdown == 0 || --countdown > 0) return false;
  countdown = failing_for_good;
  refused++;
  return true;
}

// The word before a block holds its size, and takes it off malloc's alignment of 16.
static void* allocate(void* context, size_t size) {
  pool* account = context;
  CHECK(size > 0);
  if (account->hook) account->hook(account->hook_context);
  if (refuse()) return NULL;
  uint64_t* block = __real_malloc(sizeof *block + size);
  CHECK(block);
  *block = size;
  account->held += size;
  if (account->held > account->peak) account->peak = account->held;
  return block + 1;
}

static void release(void* context, void* given, size_t size) {
  pool* account = context;
  uint64_t* block = (uint64_t*)given - 1;
  CHECK(*block == size && size <= account->held);
  if (account->hook) account->hook(account->hook_context);
  account->held -= size;
  __real_free(block);
}

dbmf_memory memory_of(pool* account, size_t limit) {
  return (dbmf_memory){sizeof(dbmf_memory), limit, allocate, release, account};
}

static bool admit(size_t new_blocks) {
  __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
  if (refuse()) return false;
  __atomic_add_fetch(&blocks, new_blocks, __ATOMIC_RELAXED);
  return true;
}

void* __wrap_malloc(size_t size) { return admit(1) ? __real_malloc(size) : NULL; }
void* __wrap_calloc(size_t count, size_t size) { return admit(1) ? __real_calloc(count, size) : NULL; }
void* __wrap_realloc(void* block, size_t size) { return admit(block == NULL) ? __real_realloc(block, size) : NULL; }

int __wrap_posix_memalign(void** block, size_t alignment, size_t size) {
  return admit(1) ? __real_posix_memalign(block, alignment, size) : ENOMEM;
}

void __wrap_free(void* block) {
  __atomic_sub_fetch(&blocks, block != NULL, __ATOMIC_RELAXED);
  __real_free(block);
}
