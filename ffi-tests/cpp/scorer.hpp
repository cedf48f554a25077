// Recommendations and fold-in.
#pragma once

#include "../../examples/cpp/recommender.hpp"
#include "check.hpp"

inline std::vector<dbmf::Id> columns(const std::vector<dbmf::Recommendation>& answer) {
  std::vector<dbmf::Id> ids;
  for (const auto& item : answer) ids.push_back(item.column);
  return ids;
}

TEST(a_new_row_gets_its_group_with_reasons) {
  dbmf::Model model = tea_room();
  const std::uint64_t tea = model.covering(1, "tea").at(0);
  const dbmf::Scorer scorer(model);
  dbmf::Workspace workspace;
  model.add("ann", "tea");
  CHECK(scorer.age(model) == 1 && scorer.stats().columns == 5 && scorer.stats().rank == 2);

  const auto best = scorer.recommend(model, "ann", {2, 3}, workspace);
  CHECK(sorted(columns(scorer.recommend(model, "stranger", {2}, workspace))) == std::vector<dbmf::Id>{"ale", "pie"});
  CHECK(sorted(columns(best)) == std::vector<dbmf::Id>{"jam", "scones"} && best[0].score >= best[1].score);
  CHECK(best[0].reasons.size() == 1 && best[0].reasons[0].factor == tea && best[0].reasons[0].holds_column);
  CHECK(columns(scorer.recommend_for(model, {"tea"}, {2}, workspace)) == columns(best));

  const auto usages = scorer.fold_in(std::vector<std::string>{"tea", "jam"}, workspace);
  CHECK(usages.size() == 1 && usages[0].factor == tea && usages[0].gain == 1 && usages[0].ones == 2);
  CHECK(scorer.fold_in({}, workspace).empty());
}

TEST(filters_and_removals_keep_columns_out) {
  dbmf::Model model = tea_room();
  const dbmf::Scorer scorer(model);
  dbmf::Workspace workspace;
  const auto liked_by_four = [&](dbmf::IdView column) { return model.contains(4, column); };
  CHECK(sorted(columns(scorer.recommend_for(model, {"tea"}, {9, 0, liked_by_four}, workspace))) ==
        std::vector<dbmf::Id>{"ale", "pie"});
  model.remove_line(dbmf::Side::columns, "jam");
  CHECK(scorer.recommend_for(model, {"tea"}, {9}, workspace).size() == 3);
  CHECK(scorer.recommend_for({"tea"}, {9}, workspace).size() == 4);
}

TEST(a_capture_makes_the_same_scorer_and_it_outlives_the_model) {
  dbmf::Workspace workspace;
  dbmf::Capture capture;
  std::vector<dbmf::Recommendation> expected;
  {
    const dbmf::Model model = tea_room();
    expected = dbmf::Scorer(model).recommend_for({"ale"}, {}, workspace);
    CHECK(!capture.step(model, 1));
    while (!capture.step(model, 1)) continue;
  }
  const auto found = capture.solve().recommend_for({"ale"}, {}, workspace);
  CHECK(columns(found) == columns(expected) && found.at(0).score == expected[0].score && found[0].column == "pie");
}

TEST(the_examples_recommender_never_returns_a_removed_column) {
  Recommender recommender(tea_room(), 0);
  dbmf::Workspace workspace;
  dbmf::Batch batch;
  batch.add("ann", "tea");
  recommender.apply(batch, 1);
  CHECK(sorted(columns(recommender.recommend("ann", {2}, workspace))) == std::vector<dbmf::Id>{"jam", "scones"});
  batch.remove_line(dbmf::Side::columns, "jam");
  recommender.apply(batch, 2);
  const auto best = columns(recommender.recommend("ann", {2}, workspace));
  CHECK(best.size() == 2 && best[0] == "scones" && best[1] != "jam");
}
