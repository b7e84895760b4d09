// Takes the model from a flash partition, so that it can change without the firmware. Upload this
// sketch once, and then each model:
//   inkmote export latin --out model && esptool write-flash 0x290000 model/inkmote_model.bin
#include <esp_partition.h>
#include <inkmote.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 800 };  // for lines of about 65 characters
inkmote_reader reader;

// Returns what went wrong, or NULL.
const char *load_model() {
  const esp_partition_t *partition =
      esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, "model");
  if (!partition) return "there is no partition named model; upload with partitions.csv";
  // The model is read in place, so the mapping stays for good.
  const void *image;
  esp_partition_mmap_handle_t mapping;
  if (esp_partition_mmap(partition, 0, partition->size, ESP_PARTITION_MMAP_DATA, &image, &mapping))
    return "the partition cannot be mapped; make it smaller";
  // An image knows its own size. The memory that it needs is known only now.
  size_t bytes = inkmote_memory_bytes(image, partition->size, &inkmote_native, COLUMNS);
  if (!bytes) return "the partition holds no whole model; write inkmote_model.bin to it";
  inkmote_status status =
      inkmote_init(&reader, image, partition->size, &inkmote_native, malloc(bytes), bytes);
  if (status == INKMOTE_OK) status = inkmote_self_test(&reader);
  return status == INKMOTE_OK ? NULL : inkmote_explain(status);
}

void setup() {
  Serial.begin(115200);
  while (!Serial) delay(10);  // native USB drops what is printed before a monitor opens it
  const char *fault = load_model();
  char ready[32];
  snprintf(ready, sizeof ready, "model %08x is ready",
           (unsigned)inkmote_describe(&reader).checksum);
  Serial.println(fault ? fault : ready);
}

void loop() {}  // read with `reader` as the other examples do
