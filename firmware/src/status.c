#include "inkmote.h"

const char *inkmote_explain(inkmote_status status) {
  switch (status) {
    case INKMOTE_OK: return "no error";
    case INKMOTE_BAD_IMAGE:
      return "the image's size, stride, format or region is impossible; check them against its "
             "buffer";
    case INKMOTE_BAD_MODEL:
      return "the model image is damaged or not 16-byte aligned; quantize and export it again";
    case INKMOTE_MODEL_VERSION:
      return "the model image has a format that this inkmote does not know; upgrade inkmote";
    case INKMOTE_NO_MEMORY:
      return "too little memory for this model or page; give the reader what the size queries ask "
             "for";
    case INKMOTE_TOO_WIDE:
      return "the line is too wide for the memory, even in parts; crop it or give the reader more";
    case INKMOTE_ENGINE_FAILED:
      return "the engine could not run the model; enlarge TFLM's arena or use the native engine";
    case INKMOTE_NOT_IN_ALPHABET:
      return "a character to allow or to match is not in the model's alphabet; `inkmote info` "
             "lists it";
    case INKMOTE_SELF_TEST_FAILED:
      return "the self-test gave a wrong answer, so these kernels are faulty; use the native "
             "engine";
    case INKMOTE_TOO_MANY_LINES:
      return "the page has more lines than the array holds; pass a longer one";
    case INKMOTE_SEVERAL_LINES: return "the image holds several lines; read it as a page";
    case INKMOTE_NO_FINDER: return "the model image has no finder; export the model again";
    case INKMOTE_OUT_OF_ORDER:
      return "no line is begun, or it got more columns than announced; call inkmote_begin first";
    case INKMOTE_BAD_REGION:
      return "the region's corners cross, or it lies outside the image; give them in order round "
             "the text";
    case INKMOTE_BAD_PATTERN:
      return "the pattern has unsupported syntax, or the model reads right to left; use literals, "
             "classes, \\d, \\w, \\s, counts, ?, *, +, groups and |";
    case INKMOTE_PATTERN_TOO_LARGE:
      return "the pattern has more than 64 characters with its counts written out, 40 different "
             "ones or 8 nested groups; use + in place of a large count";
    case INKMOTE_PLAIN_REFERENCE:
      return "the reference picture has too little detail to follow; take it in better light";
    case INKMOTE_OTHER_SIZE:
      return "the frame is not of the reference picture's size; take both with the same settings";
  }
  return "unknown status";
}
