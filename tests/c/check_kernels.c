/* Holds each kernel of this build to the reference, on seeded random shapes. On a board it stands
 * in for the server, and answers a byte with its report. */
#include <string.h>

#include "native/stages.h"
#include "port.h"
#include "random.h"

enum { ROUNDS = 400, MOST_ROWS = 60, MOST_DEPTH = 1100, MOST_GAP = 24, INPUT_SLACK = 16 };
#ifdef INKMOTE_AVX2
enum { MOST_POSITIONS = 40 }; /* it has a kernel for many */
#else
enum { MOST_POSITIONS = 7 };
#endif
enum { MOST_UNITS = 72, GUARD_BYTES = 16, GUARD = 0x5A, ARENA_BYTES = 96 * 1024 };

/* Buffers are exactly as large as kernels.h promises. Under AddressSanitizer each has its own
 * block. Elsewhere a guard follows each, which catches writes. */
static struct {
  uint8_t *arena, *blocks[24], *guards[24];
  int32_t count;
} held;

static void *take(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  uint8_t *block = malloc(bytes);
#else
  uint8_t *block = held.count ? held.guards[held.count - 1] + GUARD_BYTES : held.arena;
  block += -(uintptr_t)block & 15;
  held.guards[held.count] = memset(block + bytes, GUARD, GUARD_BYTES);
#endif
  return held.blocks[held.count++] = block;
}

static bool release_intact(void) {
  bool intact = true;
  while (held.count) {
    held.count--;
#ifdef __SANITIZE_ADDRESS__
    free(held.blocks[held.count]);
#else
    for (int32_t at = 0; at < GUARD_BYTES; at++) intact &= held.guards[held.count][at] == GUARD;
#endif
  }
  return intact;
}

static int32_t between(int32_t low, int32_t high) {
  return low + (int32_t)below((uint32_t)(high - low + 1));
}

/* Often a multiple of 4, 8 or 16, which take the fast paths. */
static int32_t any_size(int32_t most) {
  int32_t unit = 1 << below(5);
  return unit > most ? between(1, most) : unit * between(1, below(3) ? most / unit : 1);
}

/* Mostly what overflows narrow sums: extremes, and neighbours of 129 or 130 above the least. */
static int32_t any_byte(uint32_t kind, int32_t least) {
  switch (kind) {
    case 0: return below(2) ? least : INT8_MAX;
    case 1: return below(4000) ? least : INT8_MAX;
    case 2: return below(40) ? INT8_MAX : least;
    case 3: return least + (below(100) ? 129 : 130);
    case 4: return least + (below(2) ? 0 : between(0, 120)); /* as after a ReLU */
    default: return between(least, INT8_MAX);
  }
}

static int8_t *any_bytes(int32_t count, int32_t least) {
  int32_t skipped = below(2) ? 0 : between(1, 3);
  uint32_t kind = below(8);
  int8_t *bytes = (int8_t *)take((size_t)(skipped + count)) + skipped;
  for (int32_t at = 0; at < count; at++) bytes[at] = (int8_t)any_byte(kind, least);
  return bytes;
}

/* Most keep their outputs within range. A multiplier of one half makes ties common. */
static inkmote_scaling any_scaling(void) {
  bool wild = below(4) == 0;
  int32_t shift = wild ? between(1, INKMOTE_MAX_SHIFT) : between(7, 13);
  int32_t bias = wild ? INKMOTE_MAX_BIAS >> (INKMOTE_MAX_SHIFT - shift) : 30000;
  int32_t multiplier = below(4) ? between(1 << 30, INT32_MAX) : below(2) ? 1 << 30 : INT32_MAX;
  int32_t zero_point = below(2) ? INT8_MIN : between(INT8_MIN, INT8_MAX);
  return (inkmote_scaling){between(-bias, bias), multiplier,
                           zero_point * (1 << shift) + (1 << (shift - 1)), shift};
}

static inkmote_matrix any_matrix(int32_t rows, int32_t depth, int32_t row_bytes) {
  inkmote_scaling *scalings = take((size_t)rows * sizeof *scalings);
  for (int32_t row = 0; row < rows; row++) scalings[row] = any_scaling();
  const int8_t *weights = any_bytes(rows * row_bytes + INKMOTE_WEIGHT_SLACK, -INT8_MAX);
  return (inkmote_matrix){weights, row_bytes, rows, depth, scalings};
}

static inkmote_lanes any_lanes(int32_t runs, int32_t run_bytes) {
  inkmote_lanes lanes = {{NULL}, runs, run_bytes, run_bytes + between(0, MOST_GAP)};
  for (int32_t lane = 0; lane < LANES; lane++)
    lanes.starts[lane] = any_bytes((runs - 1) * lanes.run_step + run_bytes + INPUT_SLACK, INT8_MIN);
  return lanes;
}

static void *dirty(size_t bytes) { return memset(take(bytes), between(1, 255), bytes); }

typedef const inkmote_kernels *chooser(int32_t rows);

static bool multiplies_alike(chooser *choose) {
  int32_t rows = any_size(MOST_ROWS), runs = below(2) ? 1 : between(2, 5);
  inkmote_lanes lanes = any_lanes(runs, any_size((below(4) ? 300 : MOST_DEPTH) / runs));
  inkmote_matrix matrix = any_matrix(rows, runs * lanes.run_bytes, runs * lanes.run_bytes);
  size_t bytes = (size_t)(LANES * rows);
  int8_t *expected = take(bytes), *got = (int8_t *)dirty(bytes + 1) + 1;
  inkmote_reference_kernels.multiply(&matrix, &lanes, expected, NULL);
  choose(rows)->multiply(&matrix, &lanes, got, dirty(scratch_bytes(matrix.depth)));
  return memcmp(expected, got, bytes) == 0;
}

static bool sums_alike(chooser *choose) {
  int32_t rows = 4 * any_size(MOST_ROWS / 4), inputs = any_size(200), units = any_size(130);
  inkmote_lanes lanes = any_lanes(1, inputs);
  inkmote_matrix of_input = any_matrix(rows, inputs, inputs + units), of_h = of_input;
  of_h.weights += inputs;
  of_h.depth = units;
  size_t sums_bytes = (size_t)(LANES * rows) * sizeof(int32_t);
  int32_t *expected_sums = take(sums_bytes), *sums = dirty(sums_bytes);
  int8_t *expected = take((size_t)rows), *got = dirty((size_t)rows);
  void *scratch = dirty(scratch_bytes(max32(inputs, units)));
  inkmote_reference_kernels.start_sums(&of_input, &lanes, expected_sums, NULL);
  choose(rows)->start_sums(&of_input, &lanes, sums, scratch);
  for (int32_t lane = 0; lane < LANES; lane++) {
    const int8_t *h = any_bytes(units + INPUT_SLACK, INT8_MIN);
    inkmote_reference_kernels.finish_sums(&of_h, h, expected_sums, lane, expected, NULL);
    choose(rows)->finish_sums(&of_h, h, sums, lane, got, scratch);
    if (memcmp(expected, got, (size_t)rows)) return false;
  }
  return true;
}

/* Gates at or next to a power of two make ties common. The knots rise to 65535, as a model's do. */
static const inkmote_tables *any_tables(void) {
  inkmote_tables *tables = dirty(sizeof *tables);
  for (int32_t at = 0; at < 256; at++) {
    tables->gate_sigmoid[at] =
        (int16_t)(below(2) ? between(0, INT16_MAX) : (1 << between(9, 14)) - between(0, 1));
    tables->gate_tanh[at] =
        (int16_t)(below(2) ? between(-INT16_MAX, INT16_MAX) : 512 * between(-63, 63));
    tables->sigmoid[at] =
        (uint16_t)(at == 255 ? UINT16_MAX : 32768 + 128 * at + between(0, 127) * (at > 0));
  }
  return tables;
}

static bool states_alike(chooser *choose) {
  int32_t units = any_size(MOST_UNITS);
  size_t count = (size_t)units;
  const inkmote_tables *tables = any_tables();
  const int8_t *gates = any_bytes(4 * units, INT8_MIN);
  int16_t *expected_cell = take(2 * count), *cell = take(2 * count);
  int8_t *expected = take(count), *got = (int8_t *)dirty(count + 1) + 1;
  for (int32_t unit = 0; unit < units; unit++)
    expected_cell[unit] = cell[unit] =
        (int16_t)(below(4)   ? between(INT16_MIN, INT16_MAX) >> (below(3) ? below(6) : 14)
                  : below(2) ? INT16_MIN
                             : INT16_MAX);
  inkmote_reference_kernels.update_state(tables, gates, units, expected_cell, expected);
  choose(4 * units)->update_state(tables, gates, units, cell, got);
  return memcmp(expected, got, count) == 0 && memcmp(expected_cell, cell, 2 * count) == 0;
}

/* A model image begins wherever its offsets say, so this one starts at the layer's own record. */
static bool patches_alike(chooser *choose) {
  (void)choose;
  int32_t rows = any_size(72), depth = any_size(300), step = any_size(depth);
  int32_t count = between(1, MOST_POSITIONS);
  inkmote_matrix matrix = any_matrix(rows, depth, depth);
  size_t scalings = (size_t)rows * sizeof(inkmote_scaling),
         weights = (size_t)(rows * depth + INKMOTE_WEIGHT_SLACK);
  inkmote_layer *layer = take(sizeof *layer + scalings + weights);
  *layer = (inkmote_layer){.channels = depth,
                           .outputs = rows,
                           .kernel_rows = 1,
                           .kernel_columns = 1,
                           .scalings = sizeof *layer,
                           .weights = (uint32_t)(sizeof *layer + scalings)};
  memcpy((int8_t *)layer + layer->scalings, matrix.scalings, scalings);
  memcpy((int8_t *)layer + layer->weights, matrix.weights, weights);
  const int8_t *input = any_bytes((count - 1) * step + depth + INPUT_SLACK, INT8_MIN);
  int8_t *expected = take((size_t)(LANES * rows)), *got = dirty((size_t)((count + 3) * rows));
  inkmote_multiply_patches((const void *)layer, layer, input, step, count, got,
                           dirty(inkmote_multiply_bytes(layer)));
  for (; count--; input += step, got += rows) {
    inkmote_lanes lanes = {{input, input, input, input}, 1, depth, 0};
    inkmote_reference_kernels.multiply(&matrix, &lanes, expected, NULL);
    if (memcmp(expected, got, (size_t)rows)) return false;
  }
  return true;
}

static void say(const char *words) { port_write((const uint8_t *)words, strlen(words)); }

static void check(const char *kernels, chooser *choose) {
  static const struct {
    const char *name;
    bool (*agrees)(chooser *);
  } checks[] = {{" multiply", multiplies_alike},
                {" sums", sums_alike},
                {" state", states_alike},
                {" patches", patches_alike}};
  say(kernels);
  for (size_t index = 0; index < sizeof checks / sizeof *checks; index++) {
    int32_t agreed = 0;
    for (int32_t round = 0; round < ROUNDS; round++) {
      bool alike = checks[index].agrees(choose);
      agreed += release_intact() && alike;
    }
    say(checks[index].name);
    say(agreed == ROUNDS ? "=same" : "=DIFFERENT");
  }
  say("\n");
}

#ifdef INKMOTE_DESKTOP
static const inkmote_kernels *desktop(int32_t rows) {
  (void)rows;
  return &inkmote_desktop_kernels;
}
#endif

static void check_all(uint8_t *arena) {
  held.arena = arena;
#ifdef INKMOTE_DESKTOP
  check("desktop", desktop);
  if (inkmote_kernels_for(MOST_ROWS) != &inkmote_desktop_kernels)
    check("vectors", inkmote_kernels_for);
#else
  check(INKMOTE_KERNELS, inkmote_kernels_for);
#endif
}

#ifdef ON_BOARD
void serve_forever(const port_board *board) {
  for (;;) {
    port_read();
    check_all(board->memory);
  }
}
#else
void port_write(const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, stdout); }

int main(void) {
  static uint8_t arena[ARENA_BYTES];
  check_all(arena);
  return 0;
}
#endif
