#pragma once

// Compares a vendor's declarations with Assay's own, at compile time. A check specialises `Ours` for each of
// the vendor's enums, handles and structs.

#include <type_traits>

template <class Theirs>
struct Ours {
  using Type = Theirs;
};
template <class Theirs>
using OursFor = typename Ours<Theirs>::Type;

template <class Theirs>
struct Ours<Theirs*> {
  using Type = OursFor<Theirs>*;
};
template <class Theirs>
struct Ours<const Theirs> {
  using Type = const OursFor<Theirs>;
};

/// The base of a specialisation for two types that are passed alike.
template <class Theirs, class Own>
struct SameSize {
  static_assert(sizeof(Theirs) == sizeof(Own) && alignof(Theirs) == alignof(Own));
  using Type = Own;
};

/// Whether `Own` is the type of the vendor's function.
template <class Own, class Result, class... Parameters>
constexpr bool has_type(Result (* /*theirs*/)(Parameters...)) {
  return std::is_same_v<Own, OursFor<Result> (*)(OursFor<Parameters>...)>;
}

template <class Own, class Theirs>
constexpr bool same_number(Own own, Theirs theirs) {
  return static_cast<long>(own) == static_cast<long>(theirs);
}
