// What the sketches use of Arduino. As with native USB, the port is deaf for a while after a start.
#include <cstdio>

static long now_ms;

static void delay(long ms) { now_ms += ms; }

static struct {
  void begin(int) {}
  explicit operator bool() const { return now_ms >= 500; }
  void println(const char *text) {
    if (*this) std::puts(text);
  }
} Serial;
