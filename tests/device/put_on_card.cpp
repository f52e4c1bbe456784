#include "card.hpp"

/// For probe.F90. `queue` is a stream, unless the card is OpenCL's.
extern "C" void put_on_card(const double* values, int count, const void** memory, void** queue) {
  Card card;
  const assay::View view(card.put(std::vector(values, values + count)), {count});
  *memory = view.data();
  *queue = card.stream != nullptr ? card.stream : view.access().opencl_queue;
}
