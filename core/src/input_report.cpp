#include <cauce/core/input_report.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/random.hpp>

#include <array>
#include <queue>

#include "column_watch.hpp"
#include "profiling.hpp"

namespace cauce {

std::string_view to_string(InputChange change) {
  constexpr std::array names{"new_categories", "out_of_range", "unit", "missing_share", "drift"};
  return names.at(static_cast<std::size_t>(change));
}

struct InputMonitor::State {
  /// Each row draws a lot by its position, and the sample is the rows with the lowest so far.
  std::vector<Pick> pick(std::size_t count) {
    std::vector<Pick> picks;
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint64_t lot = Random{rows + row}.bits();
      std::size_t slot = slots_by_lot.size();
      if (slot == most_sampled_rows) {
        if (lot > slots_by_lot.top().first) continue;
        slot = slots_by_lot.top().second;
        slots_by_lot.pop();
      }
      slots_by_lot.emplace(lot, slot);
      picks.push_back({row, slot});
    }
    rows += count;
    return picks;
  }

  Model model;
  std::vector<ColumnWatch> watches = {};
  std::size_t rows = 0;
  std::priority_queue<std::pair<std::uint64_t, std::size_t>> slots_by_lot{};
};

InputMonitor::InputMonitor(const Model& model) : state_{std::make_unique<State>(State{model})} {
  const Schema& inputs = model.input_schema();
  Profile profile = profile_of(model).value_or(Profile{});
  profile.columns.resize(inputs.size());
  for (std::size_t position = 0; position < inputs.size(); ++position)
    state_->watches.emplace_back(inputs[position], std::move(profile.columns[position]), profile.rows);
}

InputMonitor::InputMonitor(InputMonitor&&) noexcept = default;
InputMonitor& InputMonitor::operator=(InputMonitor&&) noexcept = default;
InputMonitor::~InputMonitor() = default;

void InputMonitor::add(const Table& table) {
  const Table inputs = state_->model.input_schema().conform(table);
  declarations_of(state_->model).check(inputs, state_->rows);
  const std::vector<Pick> picks = state_->pick(table.rows());
  std::vector<ColumnWatch>& watches = state_->watches;
  parallel_for(watches.size(), watches.size() * table.rows(),
               [&](std::size_t position) { watches[position].add(inputs[position], picks); });
}

std::vector<Finding> InputMonitor::findings() const {
  std::vector<Finding> found;
  for (const ColumnWatch& watch : state_->watches) watch.report(found);
  return found;
}

std::vector<Finding> input_report(const Model& model, const Table& table) {
  InputMonitor monitor{model};
  monitor.add(table);
  return monitor.findings();
}

}  // namespace cauce
