// A flash with one partition, which holds `flash`.
#include <cstdint>
#include <cstring>

typedef uint32_t esp_partition_mmap_handle_t;
enum { ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, ESP_PARTITION_MMAP_DATA };

alignas(16) static uint8_t flash[1 << 20];
static const struct esp_partition_t {
  uint32_t size = sizeof flash;
} only_partition;

static const esp_partition_t *esp_partition_find_first(int, int, const char *label) {
  return std::strcmp(label, "model") ? nullptr : &only_partition;
}

static int esp_partition_mmap(const esp_partition_t *, size_t offset, size_t, int, const void **at,
                              esp_partition_mmap_handle_t *) {
  *at = flash + offset;
  return 0;
}
