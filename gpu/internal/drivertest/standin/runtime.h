// The device behind the stand-ins for the CUDA driver and the HIP runtime.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>

#ifndef POOLS
#define POOLS 1
#endif

namespace standin {

enum { ok = 0, invalid = 1, out_of_memory = 2 };  // as both vendors number them

constexpr size_t memory = 10 << 20;
static std::map<void*, size_t> blocks;
static size_t used, pooled;  // freed memory stays in the pool until it is trimmed
static int objects;
static char stream, pool, module, kernel;  // their addresses are the handles
static thread_local bool current;

inline int require(bool condition) { return condition && current ? ok : invalid; }

template <class Handle> int create(Handle* handle, char* object, bool valid = true) {
  if (require(valid)) return invalid;
  *handle = Handle(object);
  objects++;
  return ok;
}

inline int destroy(void* handle, char* object) {
  objects--;
  return require(handle == object);
}

inline int allocate(void* result, size_t bytes, bool valid) {
  if (require(valid)) return invalid;
  if (used + pooled + bytes > memory) return out_of_memory;
  void* p = memset(aligned_alloc(256, (bytes + 255) / 256 * 256), 0xff, bytes);
  used += blocks[p] = bytes;
  memcpy(result, &p, sizeof p);
  return ok;
}

inline int release(void* p, bool valid) {
  if (require(valid && blocks.count(p))) return invalid;
  used -= blocks[p];
  pooled += POOLS * blocks[p];
  blocks.erase(p);
  free(p);
  return ok;
}

inline int pin(void** result, size_t bytes, unsigned flags) { return create(result, (char*)malloc(bytes), flags == 0); }

inline int unpin(void* p) {
  free(p);
  return destroy(nullptr, nullptr);
}

inline int trim(void* handle, size_t keep) {
  pooled = keep;
  return require(handle == &pool);
}

inline int copy(void* dst, const void* src, size_t bytes, void* on) {
  memcpy(dst, src, bytes);
  return require(on == &stream);
}

inline int fill(void* dst, int value, size_t bytes, void* on) {
  memset(dst, value, bytes);
  return require(on == &stream);
}

template <class Handle> int find(Handle* handle, void* in, const char* name) {
  *handle = Handle(&kernel);
  return require(in == &module && !strcmp(name, "count"));
}

// launch plays the kernel "count". keys are the three that extra must hold.
inline int launch(void* f, size_t threads, void* on, void** extra, std::initializer_list<void*> keys) {
  auto key = keys.begin();
  if (require(f == &kernel && on == &stream && extra[0] == key[0] && extra[2] == key[1] &&
              extra[4] == key[2] && *(size_t*)extra[3] == 16)) return invalid;
  auto args = (uint64_t*)extra[1];
  for (size_t i = 0; i < threads; i++) ((uint64_t*)args[0])[i] = args[1] + i;
  return ok;
}

}  // namespace standin

extern "C" int standin_leaks() { return standin::objects + standin::blocks.size(); }
