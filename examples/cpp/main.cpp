// recommender LOG SNAPSHOT
//
// Follows a growing log of "user<TAB>item" lines, and answers each user name on standard input with five items. It
// saves as it goes and when its input ends, and starts again from where its snapshot left off.
#include <chrono>
#include <cstdlib>
#include <future>
#include <iostream>
#include <sstream>
#include <thread>

#include "recommender.hpp"

using namespace std::chrono_literals;

namespace {

// Takes in the whole lines that the log has now. An unfinished one waits for its newline.
void catch_up(Recommender& recommender, const std::filesystem::path& path) {
  std::uint64_t position = recommender.position();
  if (std::filesystem::file_size(path) < position)
    throw std::runtime_error("the log is shorter than the snapshot says");
  std::ifstream log(path, std::ios::binary);
  if (!log.seekg(static_cast<std::streamoff>(position))) throw std::runtime_error("cannot read " + path.string());
  dbmf::Batch batch;
  for (std::string line; std::getline(log, line) && !log.eof();) {
    position += line.size() + 1;
    if (!line.empty() && line.back() == '\r') line.pop_back();
    if (line.empty()) continue;
    const std::size_t tab = line.find('\t');
    if (tab == line.npos || tab != line.rfind('\t')) throw std::runtime_error("expected user<TAB>item: " + line);
    batch.add(std::string_view(line).substr(0, tab), std::string_view(line).substr(tab + 1));
    if (batch.size() == 1024) {
      recommender.apply(batch, position);
      batch.clear();
    }
  }
  recommender.apply(batch, position);
}

void answer_questions(Recommender& recommender) {
  static std::mutex input, output;
  const auto next = [](std::string& user) {
    const std::lock_guard reading(input);
    return static_cast<bool>(std::getline(std::cin, user));
  };
  dbmf::Workspace workspace;
  for (std::string user; next(user);) {
    std::ostringstream answer;
    for (const auto& item : recommender.recommend(user, {5}, workspace)) answer << '\t' << item.column;
    const std::lock_guard writing(output);
    std::cout << user << answer.str() << std::endl;
  }
}

// The snapshot is whole at every moment, so any thread that fails can simply end the process.
template <class Job>
void or_exit(Job job) {
  try {
    job();
  } catch (const std::exception& error) {
    std::cerr << "recommender: " << error.what() << '\n';
    std::_Exit(1);
  }
}

template <class Job>
std::thread spawn(Job job) {
  return std::thread(or_exit<Job>, job);
}

void serve(const std::filesystem::path& log, const std::filesystem::path& snapshot) {
  Recommender recommender = Recommender::open(snapshot, {30});
  catch_up(recommender, log);
  recommender.rebuild();

  std::promise<void> finish;
  const auto every = [finished = finish.get_future().share()](auto pause, auto job) {
    return spawn([=] {
      while (finished.wait_for(pause) == std::future_status::timeout) job();
    });
  };
  std::thread writer = every(10ms, [&] { catch_up(recommender, log); });
  std::thread keeper = every(250ms, [&, kept = std::make_shared<std::uint64_t>(0)] {
    const std::uint64_t position = recommender.position();
    if (std::exchange(*kept, position) == position) return;
    recommender.rebuild();
    recommender.save(snapshot);
  });
  std::vector<std::thread> readers;
  for (int i = 0; i < 3; ++i) readers.push_back(spawn([&] { answer_questions(recommender); }));

  for (std::thread& reader : readers) reader.join();
  finish.set_value();
  writer.join();
  keeper.join();
  catch_up(recommender, log);
  recommender.save(snapshot);
  if (std::filesystem::file_size(log) > recommender.position()) {
    std::cerr << "recommender: the log's last line is left for the next run, until it ends in a newline\n";
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "usage: recommender LOG SNAPSHOT\n";
    return 2;
  }
  std::cin.tie(nullptr);
  or_exit([&] { serve(arguments[1], arguments[2]); });
}
