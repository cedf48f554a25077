// A small test harness, and the data that the tests share.
#pragma once

#include <cstdlib>
#include <dbmf.hpp>
#include <iostream>
#include <random>
#include <sstream>

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))
#define CHECK_FAILS(expected, ...) CHECK(status_of([&] { __VA_ARGS__; }) == dbmf::Status::expected)
#define CHECK_RETHROWS(...) CHECK(throws_surprise([&] { __VA_ARGS__; }))
#define TEST(name)                                                  \
  static void name();                                               \
  static const auto name##_entry = tests.insert(tests.end(), name); \
  static void name()

inline std::vector<void (*)()> tests;

[[noreturn]] inline void fail(const char* file, int line, const char* condition) {
  std::cerr << file << ':' << line << ": failed: " << condition << '\n';
  std::_Exit(1);
}

template <class Body>
dbmf::Status status_of(Body body) {
  try {
    body();
  } catch (const dbmf::Error& error) {
    return error.status();
  }
  return {};
}

// An exception that the library knows nothing of.
struct Surprise {};

template <class Body>
bool throws_surprise(Body body) {
  try {
    body();
  } catch (Surprise) {
    return true;
  }
  return false;
}

inline std::vector<dbmf::Id> sorted(std::vector<dbmf::Id> ids) {
  std::sort(ids.begin(), ids.end());
  return ids;
}

inline std::string snapshot(const dbmf::Model& model) {
  std::ostringstream out;
  model.save(out);
  return out.str();
}

// Users 1 to 3 like tea, jam and scones; users 4 to 7 like ale and pie.
inline dbmf::Model tea_room(dbmf::Memory memory = {}) {
  dbmf::Model model({2}, memory);
  for (int user = 1; user <= 3; ++user) model.add_all({user, user, user}, {"tea", "jam", "scones"});
  for (int user = 4; user <= 7; ++user) model.add_all({user, user}, {"ale", "pie"});
  model.fit();
  return model;
}

// Four noisy groups of 100 rows and 20 columns, with repeats.
struct Stream {
  std::vector<std::uint64_t> rows, columns;

  explicit Stream(std::size_t events) {
    std::mt19937 random(7);
    while (rows.size() < events) {
      rows.push_back(random() % 400);
      columns.push_back(random() % 10 ? rows.back() / 100 * 20 + random() % 20 : random() % 80);
    }
  }
};
