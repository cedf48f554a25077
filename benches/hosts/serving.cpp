// How a scorer rebuild and a save disturb the writer and the readers of examples/cpp. README.md has the details.
#include <sched.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "../../examples/cpp/recommender.hpp"
#include "cells.h"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t half_batch = 512;

struct Span {
  Clock::time_point from = Clock::now(), to = from;

  double seconds() const { return std::chrono::duration<double>(to - from).count(); }
};
using Spans = std::vector<Span>;

template <class Body>
Span timed(Body body) {
  Span span;
  body();
  span.to = Clock::now();
  return span;
}

// The seconds of each call that overlaps a phase, in rising order. `count` gets the parts of them that lie inside it.
std::vector<double> during(const Spans& phase, const Spans& calls, double& count) {
  std::vector<double> seconds;
  for (const Span& call : calls) {
    double inside = 0;
    for (const Span& part : phase) {
      inside += std::max(0.0, Span{std::max(call.from, part.from), std::min(call.to, part.to)}.seconds());
    }
    if (inside == 0) continue;
    seconds.push_back(call.seconds());
    count += inside / call.seconds();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds;
}

// Returns the writer's rate. `alone` is 0 for the phase that measures it.
double print_phase(const char* name, const Spans& phase, const Spans& batches, const Spans& answers, double alone) {
  double seconds = 0, batch_count = 0, answer_count = 0;
  for (const Span& part : phase) seconds += part.seconds();
  const auto stalls = during(phase, batches, batch_count), waits = during(phase, answers, answer_count);
  const auto milliseconds = [](const std::vector<double>& sorted, double quantile) {
    return sorted.empty() ? 0 : 1e3 * sorted[static_cast<std::size_t>(quantile * double(sorted.size() - 1))];
  };
  const double rate = batch_count * 2 * half_batch / seconds;
  printf("%s\t%.2f\t%.0f\t%.2f\t%.2f\t%.0f\t%.3f\t%.3f\t%.3f\n", name, seconds, rate, alone > 0 ? rate / alone : 1,
         milliseconds(stalls, 1), answer_count, milliseconds(waits, 0.5), milliseconds(waits, 0.99),
         milliseconds(waits, 1));
  return rate;
}

void run_on(const cpu_set_t& cores) {
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) die("serving-cpp", "it needs two cores");
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) die("usage", "serving-cpp FILE SNAPSHOT [PAUSE]");
  const Cells cells = read_cells(arguments[1]);
  const std::chrono::microseconds pause(count > 3 ? std::stoi(arguments[3]) : 1000);
  dbmf::Model model({RANK});
  model.add_all(std::vector(cells.rows, cells.rows + cells.count),
                std::vector(cells.columns, cells.columns + cells.count));
  Recommender recommender(std::move(model), 0);

  cpu_set_t own{}, others{};
  sched_getaffinity(0, sizeof others, &others);
  CPU_SET(sched_getcpu(), &own);
  CPU_XOR(&others, &others, &own);
  run_on(others);

  std::atomic<bool> writing = true;
  Spans batches;
  std::thread writer([&] {
    run_on(own);
    dbmf::Batch batch;
    // A cell comes back once a hundredth of the others have gone.
    for (std::size_t next = 0, lag = cells.count / 100; writing; batch.clear()) {
      batches.push_back(timed([&] {
        for (std::size_t i = 0; i < half_batch; ++i, ++next) {
          batch.remove(cells.rows[(next + lag) % cells.count], cells.columns[(next + lag) % cells.count]);
          batch.add(cells.rows[next % cells.count], cells.columns[next % cells.count]);
        }
        recommender.apply(batch, next);
      }));
    }
  });

  Spans alone, serving, rebuilding, saving, both, answers[2];
  std::this_thread::sleep_for(500ms);
  for (int round = 0; round < 5; ++round) {
    alone.push_back(timed([] { std::this_thread::sleep_for(500ms); }));
    std::atomic<bool> reading = true;
    const auto read = [&](std::size_t reader) {
      dbmf::Workspace workspace;
      for (Spans& own_answers = answers[reader]; reading; std::this_thread::sleep_for(pause)) {
        const std::uint64_t row = cells.rows[(2 * own_answers.size() + reader) % cells.count];
        own_answers.push_back(timed([&] { recommender.recommend(row, {10}, workspace); }));
      }
    };
    std::thread first(read, 0), second(read, 1);
    serving.push_back(timed([] { std::this_thread::sleep_for(500ms); }));
    rebuilding.push_back(timed([&] { recommender.rebuild(); }));
    saving.push_back(timed([&] { recommender.save(arguments[2]); }));
    both.push_back({rebuilding.back().from, saving.back().to});
    reading = false;
    first.join();
    second.join();
  }
  writing = false;
  writer.join();

  answers[0].insert(answers[0].end(), answers[1].begin(), answers[1].end());
  puts("phase\tseconds\tevents_per_second\tshare\tlongest_batch_ms\tanswers\tp50_ms\tp99_ms\tlongest_ms");
  const double rate = print_phase("alone", alone, batches, {}, 0);
  print_phase("serving", serving, batches, answers[0], rate);
  print_phase("rebuild", rebuilding, batches, answers[0], rate);
  print_phase("save", saving, batches, answers[0], rate);
  print_phase("both", both, batches, answers[0], rate);
}
