// The ids of rows and columns. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_ID_HPP
#define DBMF_ID_HPP

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "error.hpp"

namespace dbmf {

/// A row or a column as an argument: any integer, or text that it only points to. 7 and "7" are different lines.
class IdView {
  template <class T>
  static constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;

 public:
  /// A negative key counts as its two's complement.
  template <class Integer, std::enable_if_t<is_integer<Integer> && sizeof(Integer) <= 8, int> = 0>
  IdView(Integer key) noexcept : raw_(dbmf_key(static_cast<std::uint64_t>(key))) {}
  IdView(std::string_view name) noexcept : raw_(dbmf_name(name.data(), name.size())) {}
  IdView(const char* name) : IdView(name ? std::string_view(name) : throw Error(Status::invalid_argument, "null id")) {}
  template <class Allocator>
  IdView(const std::basic_string<char, std::char_traits<char>, Allocator>& name) noexcept
      : IdView(std::string_view(name)) {}
  explicit IdView(const dbmf_id& raw) noexcept : raw_(raw) {}

  bool is_name() const noexcept { return raw_.name != nullptr; }
  /// 0 for a name.
  std::uint64_t key() const noexcept { return raw_.key; }
  /// Empty for a key.
  std::string_view name() const noexcept { return {raw_.name, raw_.length}; }
  const dbmf_id& raw() const noexcept { return raw_; }

 private:
  dbmf_id raw_;
};

/// A row or a column as a result. It owns its name, and converts to an `IdView`.
class Id {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<const T&, IdView>, int> = 0>
  Id(const T& source) {
    const IdView id = source;
    if (id.is_name()) {
      value_.emplace<std::string>(id.name());
    } else {
      value_ = id.key();
    }
  }

  operator IdView() const noexcept {
    if (const auto* name = std::get_if<std::string>(&value_)) return *name;
    const auto* key = std::get_if<std::uint64_t>(&value_);
    return key ? *key : 0;
  }
  bool is_name() const noexcept { return IdView(*this).is_name(); }
  std::uint64_t key() const noexcept { return IdView(*this).key(); }
  std::string_view name() const noexcept { return IdView(*this).name(); }

 private:
  std::variant<std::uint64_t, std::string> value_;
};

inline bool operator==(IdView a, IdView b) noexcept {
  return a.is_name() == b.is_name() && a.key() == b.key() && a.name() == b.name();
}
inline bool operator!=(IdView a, IdView b) noexcept { return !(a == b); }
/// Keys come before names.
inline bool operator<(IdView a, IdView b) noexcept {
  if (a.is_name() != b.is_name()) return b.is_name();
  return a.is_name() ? a.name() < b.name() : a.key() < b.key();
}
inline std::ostream& operator<<(std::ostream& out, IdView id) {
  return id.is_name() ? out << id.name() : out << id.key();
}

}  // namespace dbmf

template <>
struct std::hash<dbmf::Id> {
  std::size_t operator()(dbmf::IdView id) const noexcept {
    return id.is_name() ? std::hash<std::string_view>()(id.name()) : std::hash<std::uint64_t>()(id.key());
  }
};

#endif  // DBMF_ID_HPP
