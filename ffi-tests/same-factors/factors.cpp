// The C++ side of the comparison that `run` describes.
#include <dbmf.hpp>
#include <iostream>

static dbmf::Id id(const std::string& text) {
  if (text.find_first_not_of("0123456789") == text.npos) return std::stoull(text);
  return text;
}

static void print(const char* stage, const dbmf::Model& model) {
  for (const dbmf::Factor& factor : model.factors()) {
    for (const auto& [side, name] :
         {std::pair(dbmf::Side::rows, " row "), std::pair(dbmf::Side::columns, " column ")}) {
      for (const dbmf::Id& member : model.members(factor.id, side)) {
        std::cout << stage << ' ' << factor.id << name << member << '\n';
      }
    }
  }
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::vector<dbmf::Id> rows, columns;
  for (std::string row, column; std::cin >> row >> column;) {
    rows.push_back(id(row));
    columns.push_back(id(column));
  }
  dbmf::Options options{12};
  options.seed = std::stoull(arguments[1]);
  dbmf::Model model(options);
  model.add_all(rows, columns);
  print("streamed", model);
  for (std::size_t i = 0; i < rows.size() / 4; ++i) model.remove(rows[i], columns[i]);
  model.refine();
  print("thinned", model);
  model.fit();
  print("fitted", model);
}
