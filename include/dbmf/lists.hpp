// Private: lists on their way into and out of the library. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_LISTS_HPP
#define DBMF_LISTS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "calls.hpp"

namespace dbmf::detail {

/// Copies of ids, in the packed form of `dbmf_ids`, or in its quicker plain form until the first name.
class Packed {
 public:
  void push(IdView id) { id.is_name() || !lengths_.empty() ? push_packed(id) : keys_.push_back(id.key()); }

  /// Keeps the first `count`, even after a `push` that threw.
  void truncate(std::size_t count) noexcept {
    keys_.resize(std::min(count, keys_.size()));
    lengths_.resize(std::min(count, lengths_.size()));
    if (lengths_.empty()) names_size_ = 0;
  }

  dbmf_ids raw() const noexcept {
    if (lengths_.empty()) return dbmf_key_list(keys_.data(), keys_.size());
    return {keys_.size(), keys_.data(), nullptr, lengths_.data(), names_.data(), names_size_};
  }

 private:
  void push_packed(IdView id) {
    const std::string_view name = id.name();
    if (lengths_.size() < keys_.size()) lengths_.resize(keys_.size(), DBMF_IS_KEY);
    if (names_.size() < names_size_ + name.size()) names_.resize(2 * (names_size_ + name.size()));
    // The library refuses a name that is too long, so its length need only stay too long.
    const auto length = static_cast<std::uint32_t>(std::min<std::size_t>(name.size(), DBMF_IS_KEY - 1));
    lengths_.push_back(id.is_name() ? length : DBMF_IS_KEY);
    keys_.push_back(id.is_name() ? names_size_ : id.key());
    std::copy(name.begin(), name.end(), names_.data() + names_size_);
    names_size_ += name.size();
  }

  std::vector<std::uint64_t> keys_;
  std::vector<std::uint32_t> lengths_;
  /// In use up to `names_size_`: appending to a string costs several times the copy.
  std::string names_;
  std::size_t names_size_ = 0;
};

template <class Range>
using KeyArray =
    std::enable_if_t<std::is_same_v<decltype(std::data(std::declval<const Range&>())), const std::uint64_t*>>;

/// A range as a `dbmf_ids`: a copy, unless it is an array of `uint64_t`.
template <class Range, class = void>
struct Listed : Packed {
  explicit Listed(const Range& ids) {
    for (const auto& id : ids) push(id);
  }
};

template <class Range>
struct Listed<Range, KeyArray<Range>> {
  explicit Listed(const Range& ids) : keys(ids) {}
  dbmf_ids raw() const { return dbmf_key_list(std::data(keys), std::size(keys)); }
  const Range& keys;
};

/// What a braced list of ids becomes.
using Braced = std::initializer_list<IdView>;

/// All that `list(array, capacity, &total)` lists. A short list takes one call.
template <class Raw, class Function>
auto collect(Function list) {
  const auto own = [](const Raw* items, std::size_t count) {
    if constexpr (std::is_same_v<Raw, dbmf_id>) {
      std::vector<Id> ids;
      ids.reserve(count);
      for (std::size_t i = 0; i < count; ++i) ids.emplace_back(IdView(items[i]));
      return ids;
    } else {
      return std::vector<Raw>(items, items + count);
    }
  };
  Raw few[64];
  std::size_t total = 0;
  check(list(few, std::size(few), &total));
  if (total <= std::size(few)) return own(few, total);
  const std::unique_ptr<Raw[]> all(new Raw[total]);
  check(list(all.get(), total, &total));
  return own(all.get(), total);
}

}  // namespace dbmf::detail

#endif  // DBMF_LISTS_HPP
