// Ownership, memory resources, cancellation, and exceptions that must not pass through the library.
#pragma once

#include <fstream>

#include "check.hpp"

struct Counting : std::pmr::memory_resource {
  std::size_t held = 0, allowed = SIZE_MAX;

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    if (allowed == 0) throw Surprise{};
    --allowed;
    held += size;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    held -= size;
    std::pmr::new_delete_resource()->deallocate(block, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

struct Throwing : std::streambuf {
  int_type overflow(int_type) override { throw Surprise{}; }
  int_type underflow() override { throw Surprise{}; }
};

TEST(a_move_hands_over_the_model_and_frees_the_one_it_replaces) {
  Counting resource;
  dbmf::Model first = tea_room({&resource}), second = tea_room();
  CHECK(resource.held == first.stats().bytes);
  first = std::move(second);
  CHECK(resource.held == 0 && first.stats().ones == 17);
  CHECK_FAILS(invalid_argument, second.add(1, 1));
  CHECK_FAILS(invalid_argument, second.factors());
}

TEST(a_resource_that_throws_is_out_of_memory_wherever_it_does) {
  const std::string saved = snapshot(tea_room());
  std::size_t failures = 0;
  for (dbmf::Status status = dbmf::Status::out_of_memory; status != dbmf::Status{}; ++failures) {
    Counting resource;
    resource.allowed = failures;
    status = status_of([&] {
      std::istringstream in(saved);
      dbmf::Model model = dbmf::Model::load(in, {&resource});
      model.add("ann", "tea");
      dbmf::Workspace workspace({&resource});
      dbmf::Scorer(model, {&resource}).recommend(model, "ann", {}, workspace);
    });
    CHECK((status == dbmf::Status::out_of_memory || status == dbmf::Status{}) && resource.held == 0);
  }
  CHECK(failures > 20);
}

TEST(a_batch_that_fails_says_how_far_it_got) {
  std::vector<std::uint64_t> keys(50000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = i;
  const auto failure = [&](dbmf::Model model, const dbmf::KeepGoing& keep_going) {
    try {
      model.add_all(keys, keys, keep_going);
    } catch (const dbmf::BatchError& error) {
      CHECK(error.done().applied > 0 && error.done().applied == model.stats().ones);
      return error.status();
    }
    return dbmf::Status{};
  };
  CHECK(failure(dbmf::Model({2}, {nullptr, 1 << 20}), nullptr) == dbmf::Status::out_of_memory);
  CHECK(failure(dbmf::Model({2}), [](dbmf::Progress now) { return now.work < 2000; }) == dbmf::Status::cancelled);
}

TEST(a_callback_can_stop_a_call_but_not_change_its_model) {
  dbmf::Model model = tea_room();
  const std::string before = snapshot(model);
  const auto stop = [&](dbmf::Progress) {
    CHECK_FAILS(busy, model.add(9, 9));
    return false;
  };
  CHECK_FAILS(cancelled, model.fit({dbmf::Method::asso}, stop));
  CHECK_FAILS(cancelled, dbmf::Scorer(model, {}, stop));
  CHECK(snapshot(model) == before);
}

TEST(the_exception_of_every_callback_reaches_the_caller) {
  dbmf::Model model = tea_room();
  const auto surprise = [](auto) -> bool { throw Surprise{}; };
  CHECK_RETHROWS(model.add_all({1}, {1}, surprise));
  CHECK_RETHROWS(model.fit({}, surprise));
  CHECK_RETHROWS(model.set_factors({{{1}, {"tea"}}}, surprise));
  CHECK_RETHROWS(dbmf::Scorer(model, {}, surprise));
  dbmf::Capture capture;
  while (!capture.step(model)) continue;
  CHECK_RETHROWS(capture.solve(surprise));
  dbmf::Workspace workspace;
  const dbmf::Scorer scorer(model);
  CHECK_RETHROWS(scorer.recommend(model, 1, {2, 0, surprise}, workspace));
  CHECK(scorer.recommend(model, 1, {2}, workspace).size() == 2);
  std::istringstream saved(snapshot(model));
  CHECK_RETHROWS(dbmf::Model::load(saved, {}, surprise));
  model.set_factors({{{1}, {"tea"}}});
  CHECK_RETHROWS(model.refine(0, surprise));

  Throwing buffer;
  std::iostream stream(&buffer);
  stream.exceptions(std::ios::badbit);
  CHECK_RETHROWS(model.save(stream));
  stream.clear();
  CHECK_RETHROWS(dbmf::Model::load(stream));
  CHECK(model.add(8, "tea") && model.stats().ones == 18);
}

TEST(a_bad_stream_is_told_from_bad_bytes) {
  const dbmf::Model model = tea_room();
  std::ifstream missing("no/such/file");
  std::ofstream unopened("no/such/file");
  CHECK_FAILS(io, dbmf::Model::load(missing));
  CHECK_FAILS(io, model.save(unopened));

  // It takes every byte, and fails only when it is flushed.
  struct Full : std::stringbuf {
    int sync() override { return -1; }
  } full;
  std::ostream out(&full);
  CHECK_FAILS(io, model.save(out));

  std::string bytes = snapshot(model);
  std::istringstream cut(bytes.substr(0, bytes.size() - 1));
  CHECK_FAILS(corrupt, dbmf::Model::load(cut));
  bytes[bytes.size() / 2] ^= 1;
  std::istringstream flipped(bytes);
  CHECK_FAILS(corrupt, dbmf::Model::load(flipped));
}
