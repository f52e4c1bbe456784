#pragma once

// Merges a value from every rank onto rank 0. Ranks merge in pairs, along a binomial tree, so that none
// receives more than a few messages however many ranks there are. A rank only ever merges in higher ranks
// than itself.

#include "core/wire.hpp"

namespace assay {

/// `own` gives this rank's message once it has merged in all that it is to. Errors are thrown on all ranks.
inline void reduce_bytes(const Ranks& ranks, const std::function<std::string()>& own,
                         const std::function<void(std::string)>& merge_in) {
  if (ranks.size() == 1) return;
  const unsigned rank = ranks.rank();
  DeferredError error;
  for (unsigned distance = 1; distance < ranks.size(); distance *= 2) {
    if ((rank & distance) != 0) {
      std::string message;
      error.attempt([&] { message = own(); });
      static_cast<void>(sendrecv_bytes(ranks, message, rank - distance, std::nullopt));
      break;
    }
    if (rank + distance >= ranks.size()) continue;
    std::string message = sendrecv_bytes(ranks, "", std::nullopt, rank + distance);
    if (!message.empty()) error.attempt([&] { merge_in(std::move(message)); });
  }
  error.throw_on_all(ranks);
}

/// Only rank 0's result covers all ranks. `merge(own, other)` adds to `own`.
template <class T, class Merge>
[[nodiscard]] T reduce(const Ranks& ranks, T value, Merge merge) {
  reduce_bytes(
      ranks, [&] { return serialized(value); },
      [&](std::string message) { merge(value, deserialized<T>(std::move(message))); });
  return value;
}

}  // namespace assay
