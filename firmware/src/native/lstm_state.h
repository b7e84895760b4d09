/* The LSTM's state update without branches, so that it serves one unit or a vector of them.
 *
 * The file that includes this defines `numbers`, an int32_t or a vector of them, and:
 *   activate(table, gates)   table[gate] for each int8 gate
 *   knots_at(table, index)   table[index] in the low half, and table[index + 1] in the high
 *   at_most(values, limit), load_cells(cell)
 *   store_cells(cell, values)  saturates, and returns what it stored
 *   store_bytes(out, values)   saturates */
#ifndef INKMOTE_LSTM_STATE_H
#define INKMOTE_LSTM_STATE_H

#include "scalar.h"

#ifndef TARGET
#define TARGET /* the attribute that allows the vectors, where the whole build does not */
#endif

enum { UNITS_AT_A_TIME = sizeof(numbers) / sizeof(int32_t), LAST_KNOT = 255 };

/* Both of TFLM's roundings in one shift. A gate is never negative. */
static TARGET ALWAYS_INLINE numbers gated(numbers gate, numbers value, int32_t bits) {
  return (gate * value + (value >> 31 | 1) + (1 << (bits - 1))) >> bits;
}

/* Of a cell that is not negative. The last knot is 65535, which is also the value beyond it. */
static TARGET ALWAYS_INLINE numbers cell_tanh(const uint16_t *knots, numbers cell) {
  numbers position = at_most(cell * 3, LAST_KNOT << 7);
  numbers both = knots_at(knots, position >> 7), low = both & 0xFFFF, high = both >> 16 & 0xFFFF;
  return low - 32768 + (((position & 127) * (high - low) + 64) >> 7);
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
    numbers kept = gated(activate(sigmoid, gates + units), load_cells(cell), 15);
    numbers added = gated(activate(sigmoid, gates), activate(tanh, gates + 2 * units), 19);
    numbers state = store_cells(cell, kept + added), sign = state >> 31;
    numbers squashed = (cell_tanh(tables->sigmoid, (state ^ sign) - sign) ^ sign) - sign;
    store_bytes(h, gated(activate(sigmoid, gates + 3 * units), squashed, 23));
  }
}

#endif
