/* The LSTM's state update without branches, so that it serves one unit or a vector of them.
 *
 * The file that includes this defines `numbers`, an int32_t or a vector of them, and:
 *   activate(table, gates)   table[gate] for each int8 gate
 *   knots_at(table, index)   table[index] in the low half, and table[index + 1] in the high
 *   at_most(values, limit), load_cells(cell)
 *   store_cells(cell, values), store_bytes(out, values), which saturate; the first returns its
 * values */
#ifndef INKMOTE_LSTM_STATE_H
#define INKMOTE_LSTM_STATE_H

#include "scalar.h"

#ifndef TARGET
#define TARGET /* the attribute that allows the vectors, where the whole build does not */
#endif

enum { UNITS_AT_A_TIME = sizeof(numbers) / sizeof(int32_t), LAST_KNOT = 255 };

/* Both of TFLM's roundings in one shift. */
static TARGET ALWAYS_INLINE numbers scaled_product(numbers a, numbers b, int32_t bits) {
  numbers product = a * b;
  return (product + (product >> 31 | 1) + (1 << (bits - 1))) >> bits;
}

/* The last knot is 65535, which is also the value beyond it. */
static TARGET ALWAYS_INLINE numbers cell_tanh(const uint16_t *knots, numbers cell) {
  numbers sign = cell >> 31, position = at_most(((cell ^ sign) - sign) * 6, LAST_KNOT << 8);
  numbers both = knots_at(knots, position >> 8), low = both & 0xFFFF, high = both >> 16 & 0xFFFF;
  numbers value = low - 32768 + (((position & 255) * (high - low) + 128) >> 8);
  return (value ^ sign) - sign;
}

static TARGET void update_state(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                                int16_t *cell, int8_t *h) {
  if (units % UNITS_AT_A_TIME) {
    inkmote_update_state(tables, gates, units, cell, h);
    return;
  }
  const int16_t *sigmoid = tables->gate_sigmoid + 128, *tanh = tables->gate_tanh + 128;
  for (const int8_t *end = gates + units; gates < end;
       gates += UNITS_AT_A_TIME, cell += UNITS_AT_A_TIME, h += UNITS_AT_A_TIME) {
    numbers kept = scaled_product(activate(sigmoid, gates + units), load_cells(cell), 15);
    numbers added = scaled_product(activate(sigmoid, gates), activate(tanh, gates + 2 * units), 19);
    numbers squashed = cell_tanh(tables->sigmoid, store_cells(cell, kept + added));
    store_bytes(h, scaled_product(activate(sigmoid, gates + 3 * units), squashed, 23));
  }
}

#endif
