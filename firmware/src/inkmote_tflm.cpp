// One MicroInterpreter for each graph. They share an allocator, so their tensors overlap.
#include "inkmote_tflm.h"

#ifdef INKMOTE_WITH_TFLM

#include <cstring>
#include <new>

#include "network/engine.h"
#include "network/layers.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tflm_mul.h"

namespace {

// The start of the engine's memory. The interpreters follow, then TFLM's arena.
struct alignas(16) Header {
  tflite::MicroMutableOpResolver<10> resolver;
};

struct alignas(16) Slot {
  Slot(const void *graph, const Header &header, tflite::MicroAllocator *allocator)
      : interpreter(tflite::GetModel(graph), header.resolver, allocator) {}
  tflite::MicroInterpreter interpreter;
};

Slot *slots_of(void *memory) { return reinterpret_cast<Slot *>(static_cast<Header *>(memory) + 1); }

size_t memory_bytes(const inkmote_model *model) {
  static_assert(INKMOTE_MAX_FINDER_LAYERS <= 2 * INKMOTE_MAX_LSTM_LAYERS + 2, "");
  static_assert(sizeof(Header) + sizeof(Slot) * (2 * INKMOTE_MAX_LSTM_LAYERS + 2) <=
                    INKMOTE_TFLM_OBJECT_BYTES,
                "");
  return inkmote_graph_memory_bytes(model) +
         INKMOTE_TFLM_COPIES_FILTERS * model->tflm_filter_copies;
}

bool start(const inkmote_model *model, void *memory) {
  Header *header = ::new (memory) Header;
  header->resolver.AddAdd();
  header->resolver.AddConv2D();
  header->resolver.AddFullyConnected();
  header->resolver.AddLogistic();
  header->resolver.AddMaxPool2D();
  header->resolver.AddMul(inkmote::register_mul());
  header->resolver.AddPad();
  header->resolver.AddQuantize();
  header->resolver.AddSplit();
  header->resolver.AddTanh();

  Slot *slots = slots_of(memory);
  auto *arena = reinterpret_cast<uint8_t *>(slots + graph_count(model));
  auto *end = static_cast<uint8_t *>(memory) + memory_bytes(model);
  tflite::MicroAllocator *allocator =
      tflite::MicroAllocator::Create(arena, static_cast<size_t>(end - arena));
  auto *graphs = static_cast<const inkmote_graph *>(model_at(model, model->graphs));
  for (int32_t graph = 0; allocator && graph < graph_count(model); graph++) {
    Slot *slot =
        ::new (slots + graph) Slot(model_at(model, graphs[graph].offset), *header, allocator);
    if (slot->interpreter.AllocateTensors() != kTfLiteOk) return false;
  }
  return allocator != nullptr;
}

bool invoke(const inkmote_model *, void *memory, int32_t graph, const int8_t *input, int8_t *output,
            int16_t *cell) {
  tflite::MicroInterpreter &interpreter = slots_of(memory)[graph].interpreter;
  std::memcpy(interpreter.input(0)->data.raw, input, interpreter.input(0)->bytes);
  if (cell) std::memcpy(interpreter.input(1)->data.raw, cell, interpreter.input(1)->bytes);
  if (interpreter.Invoke() != kTfLiteOk) return false;
  std::memcpy(output, interpreter.output(0)->data.raw, interpreter.output(0)->bytes);
  if (cell) std::memcpy(cell, interpreter.output(1)->data.raw, interpreter.output(1)->bytes);
  return true;
}

}  // namespace

const inkmote_engine inkmote_tflm = {
    "tflm",
    memory_bytes,
    inkmote_graph_tile_frames,
    start,
    inkmote_graph_convolve,
    inkmote_graph_recur,
    inkmote_graph_classify,
    inkmote_graph_filter,
    invoke,
};

#endif
