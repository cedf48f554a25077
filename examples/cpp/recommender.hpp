// A model and its scorer, shared by one thread that writes, any number that ask, and one that rebuilds and saves.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <dbmf.hpp>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>

#include "access.hpp"

class Recommender {
 public:
  // `position` is how far into its log the model has got.
  Recommender(dbmf::Model model, std::uint64_t position)
      : model_(std::move(model)), position_(position), scorer_(std::make_shared<const dbmf::Scorer>(model_)) {}

  // Starts from a snapshot, or from nothing if there is no such file.
  static Recommender open(const std::filesystem::path& snapshot, const dbmf::Options& options) {
    if (!std::filesystem::exists(snapshot)) return {dbmf::Model(options), 0};
    std::ifstream in(snapshot, std::ios::binary);
    dbmf::Model model = dbmf::Model::load(in);
    const std::string position = model.host_bytes();
    if (position.empty()) throw std::runtime_error("the snapshot has no position in a log");
    return {std::move(model), std::stoull(position)};
  }

  std::uint64_t position() {
    const std::lock_guard turn(turn_);
    return position_;
  }

  // Readers wait for a whole batch, so keep it to a thousand events or so.
  void apply(const dbmf::Batch& batch, std::uint64_t position_after) {
    const std::lock_guard turn(turn_);
    access_.write([&] { model_.apply(batch); });
    position_ = position_after;
  }

  std::vector<dbmf::Recommendation> recommend(dbmf::IdView user, const dbmf::Request& request,
                                              dbmf::Workspace& workspace) {
    const auto current = scorer();
    std::vector<dbmf::Id> items;
    access_.read([&] { items = model_.ones(dbmf::Side::rows, user); });
    // Scoring takes far longer than the two reads, so it is done without the model, unless an item has gone from it.
    auto best = current->recommend_for(items, request, workspace);
    access_.read([&] {
      const auto gone = [&](const auto& item) { return model_.count(dbmf::Side::columns, item.column) == 0; };
      if (std::any_of(best.begin(), best.end(), gone)) best = current->recommend(model_, user, request, workspace);
    });
    return best;
  }

  // The writer gets in between the steps, and the long part needs no lock at all.
  void rebuild() {
    dbmf::Capture capture;
    for (bool complete = false; !complete;) access_.read([&] { complete = capture.step(model_); });
    auto next = std::make_shared<const dbmf::Scorer>(capture.solve());
    const std::lock_guard swapping(scorer_mutex_);
    scorer_.swap(next);
  }

  // A crash at any moment leaves the old snapshot or the new one.
  void save(const std::filesystem::path& snapshot) {
    const std::string draft = snapshot.string() + ".new";
    std::ofstream out(draft, std::ios::binary);
    {
      const std::lock_guard turn(turn_);
      model_.save(out, std::to_string(position_));
    }
    const int file = ::open(draft.c_str(), O_WRONLY | O_CLOEXEC);
    const int failure = file < 0 || ::fsync(file) != 0 ? errno : 0;
    if (file >= 0) ::close(file);
    if (failure) throw std::system_error(failure, std::generic_category(), draft);
    std::filesystem::rename(draft, snapshot);
  }

 private:
  std::shared_ptr<const dbmf::Scorer> scorer() {
    const std::lock_guard copying(scorer_mutex_);
    return scorer_;
  }

  // During a save the writer waits here. If it waited for `access_`, it would keep the readers out too.
  std::mutex turn_;
  Access access_;
  dbmf::Model model_;
  std::uint64_t position_;

  std::mutex scorer_mutex_;
  std::shared_ptr<const dbmf::Scorer> scorer_;
};
