// Ids, events, factorization, queries and snapshots.
#pragma once

#include <list>
#include <unordered_set>

#include "check.hpp"

using dbmf::Side;
using Ids = std::vector<dbmf::Id>;

static_assert(!std::is_copy_constructible_v<dbmf::Model> && std::is_nothrow_move_constructible_v<dbmf::Model>);
static_assert(!std::is_copy_assignable_v<dbmf::Scorer> && std::is_move_assignable_v<dbmf::Scorer>);
static_assert(!std::is_convertible_v<double, dbmf::IdView> && !std::is_convertible_v<char, dbmf::IdView>);

TEST(every_kind_of_id_comes_back_as_it_went_in) {
  const Ids ids = {0, 7, UINT64_MAX, "", "7", std::string("a\0b", 3), std::string(65536, 'x')};
  dbmf::Model single({1}), batched({1});
  dbmf::Batch batch;
  for (const dbmf::Id& id : ids) {
    CHECK(single.add(id, id));
    batch.add(id, id);
  }
  batched.apply(batch);
  CHECK(single.lines(Side::rows) == ids && snapshot(single) == snapshot(batched));
  CHECK(single.contains(-1, -1) && single.contains(std::string_view(), "") && !single.contains(7, "7"));
  CHECK(single.contains(std::pmr::string("7"), "7") && sorted(ids) == ids);
  CHECK(std::unordered_set<dbmf::Id>(ids.begin(), ids.end()).size() == ids.size());
  std::ostringstream text;
  text << ids[1] << ids[4];
  CHECK(text.str() == "77");
  CHECK_FAILS(limit_exceeded, single.add(std::string(65537, 'x'), 1));
  CHECK_FAILS(invalid_argument, single.add(static_cast<const char*>(nullptr), 1));
}

TEST(options_go_in_and_come_back) {
  dbmf::Model model({9, true, dbmf::Policy::online, 50, 3, 2, true, 1000, 77});
  dbmf::Options o = model.options();
  CHECK(o.rank == 9 && o.auto_rank && o.policy == dbmf::Policy::online && o.effort == 50 && o.miss_cost == 3);
  CHECK(o.extra_cost == 2 && o.tiling && o.refine_every == 1000 && o.seed == 77);
  o.rank = 4;
  model.set_options(o);
  CHECK(model.options().rank == 4);
  try {
    dbmf::Model({5000});
    CHECK(false);
  } catch (const std::runtime_error& error) {
    CHECK(std::string_view(error.what()).find("4,096") != std::string_view::npos);
  }
}

TEST(every_form_of_batch_equals_single_events) {
  const Stream stream(3000);
  dbmf::Model single({4}), arrays({4}), ranges({4}), batched({4});
  dbmf::Batch batch;
  batch.add("forgotten", "too");
  batch.clear();
  for (std::size_t i = 0; i < stream.rows.size(); ++i) {
    single.add(stream.rows[i], stream.columns[i]);
    batch.add(stream.rows[i], stream.columns[i]);
  }
  const dbmf::Applied done = arrays.add_all(stream.rows, stream.columns);
  CHECK(done.applied == 3000 && done.changed == single.stats().ones && done.changed < 3000);
  ranges.add_all(std::list<int>(stream.rows.begin(), stream.rows.end()),
                 Ids(stream.columns.begin(), stream.columns.end()));
  CHECK(snapshot(arrays) == snapshot(single) && snapshot(ranges) == snapshot(single));

  CHECK(single.remove(stream.rows[0], stream.columns[0]) && !single.remove(stream.rows[0], stream.columns[0]));
  CHECK(single.remove_line(Side::rows, 5) && single.remove_line(Side::columns, 6) && single.add("ann", 1));
  batch.remove(stream.rows[0], stream.columns[0]);
  batch.remove_line(Side::rows, 5);
  batch.remove_line(Side::columns, 6);
  batch.add("ann", 1);
  CHECK(batched.apply(batch).applied == batch.size() && snapshot(batched) == snapshot(single));
  CHECK(batched.apply({}).applied == 0);
  CHECK_FAILS(invalid_argument, single.add_all({1, 2}, {1}));
}

TEST(queries_describe_the_factors) {
  const dbmf::Model model = tea_room();
  CHECK(model.stats().ones == 17 && model.stats().error == 0 && model.factors().size() == 2);
  CHECK(model.covers(1, "jam") && !model.covers(1, "ale") && model.description_length() > 0);
  const std::uint64_t tea = model.covering(1, "tea").at(0);
  CHECK(model.factors_of(Side::columns, "jam") == std::vector{tea} && model.factors_of(Side::rows, 99).empty());
  CHECK(sorted(model.members(tea, Side::rows)) == Ids{1, 2, 3});
  CHECK(sorted(model.members(tea, Side::columns)) == Ids{"jam", "scones", "tea"});
  CHECK(sorted(model.ones(Side::columns, "ale")) == Ids{4, 5, 6, 7});
  CHECK(model.count(Side::columns, "ale") == 4 && model.count(Side::rows, "ale") == 0);
  CHECK(model.factor(tea).worth == 9 && model.gain(tea, Side::rows, 4) == -3);
  CHECK_FAILS(no_such_factor, model.factor(0));
}

TEST(results_outlive_changes_at_every_length) {
  dbmf::Model model({1});
  for (std::size_t length : {63, 64, 65, 1000}) {
    for (std::size_t i = 0; i < length; ++i)
      model.add("row", "a name that is too long to be inline " + std::to_string(i));
    std::size_t removed = 0;
    for (const dbmf::Id& column : model.ones(Side::rows, "row")) removed += model.remove_line(Side::columns, column);
    CHECK(removed == length && model.stats().ones == 0);
  }
}

TEST(each_method_fits_and_refinement_mends_given_factors) {
  const Stream stream(12000);
  for (auto method : {dbmf::Method::search, dbmf::Method::asso, dbmf::Method::panda, dbmf::Method::mdl}) {
    dbmf::Model model({4, false, dbmf::Policy::online});
    model.add_all(stream.rows, stream.columns);
    model.fit({method, 0.5, Side::columns});
    CHECK(model.stats().rank > 0 && model.stats().error < model.stats().ones);
  }
  dbmf::Model model = tea_room();
  CHECK_FAILS(invalid_argument, model.fit({dbmf::Method::asso, 1.5}));
  model.set_factors({{{1, 2}, {"tea", "jam"}}, {{4}, {"ale", "pie"}}});
  CHECK(model.stats().error == 11 && model.refine() && model.stats().error == 0);
}

TEST(snapshots_share_a_stream_and_carry_the_hosts_bytes) {
  const dbmf::Model model = tea_room();
  const std::string position(
      "12\0"
      "3",
      4);
  std::stringstream stream;
  model.save(stream, position);
  model.save(stream);
  stream << "rest";
  CHECK(dbmf::Model::load(stream).host_bytes() == position);
  const dbmf::Model second = dbmf::Model::load(stream);
  std::string rest;
  CHECK(snapshot(second) == snapshot(model) && second.host_bytes().empty() && stream >> rest && rest == "rest");
}
