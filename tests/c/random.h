#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t random_state = 88172645463325252u;

static inline uint32_t below(uint32_t limit) {
  random_state ^= random_state << 13;
  random_state ^= random_state >> 7;
  random_state ^= random_state << 17;
  return (uint32_t)(random_state >> 20) % limit;
}

/* Mostly small or on an edge, where checks go wrong. */
static inline uint32_t awkward(void) {
  static const uint32_t edges[] = {0,     1,          255,        256,       65535,
                                   65536, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  return below(3) == 0 ? edges[below(9)] : below(2) ? below(40) : below(1u << below(32));
}

/* Exactly as large as the file, so that the sanitizer sees any read past it. */
static inline void *load_file(const char *path, size_t *bytes) {
  FILE *file = fopen(path, "rb");
  void *content;
  fseek(file, 0, SEEK_END);
  *bytes = (size_t)ftell(file);
  rewind(file);
  if (posix_memalign(&content, 16, *bytes) || fread(content, 1, *bytes, file) != *bytes) abort();
  fclose(file);
  return content;
}
