/* The LSTM's state update, a unit at a time. */
#include "scalar.h"

typedef int32_t numbers;

static inline numbers activate(const int16_t *table, const int8_t *gates) { return table[*gates]; }

static inline numbers knots_at(const uint16_t *table, numbers index) {
  return (numbers)(table[index] | (uint32_t)table[index + 1] << 16);
}

static inline numbers at_most(numbers value, int32_t limit) { return min32(value, limit); }
static inline numbers load_cells(const int16_t *cell) { return *cell; }

static inline numbers store_cells(int16_t *cell, numbers value) {
  value = saturate(value, 16);
  *cell = (int16_t)value;
  return value;
}

static inline void store_bytes(int8_t *h, numbers value) { *h = (int8_t)saturate(value, 8); }

#include "lstm_state.h"

void inkmote_update_state(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                          int16_t *cell, int8_t *h) {
  update_state(tables, gates, units, cell, h);
}
