#include <cauce/core/dense.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/tabular/derived_features.hpp>

namespace cauce {
namespace {

constexpr std::size_t max_degree = 100;

/// An earlier term times one feature.
struct Term {
  std::size_t parent;
  std::size_t feature;
  std::size_t power;   // Of that feature.
  std::string before;  // The name of the other features' product, with a space after it.
};

std::string name_of(const Term& term, const Names& features) {
  return term.before + features[term.feature] + (term.power > 1 ? '^' + std::to_string(term.power) : "");
}

/// The features themselves, and then the products by degree.
std::vector<Term> terms_of(const Names& features, const PolynomialFeatures::Learned& options,
                           std::size_t rows) {
  const std::size_t most =
      std::min(PolynomialFeatures::max_features, max_dense_cells / std::max<std::size_t>(rows, 1));
  std::vector<Term> terms;
  terms.reserve(features.size());
  for (std::size_t feature = 0; feature < features.size(); ++feature) terms.push_back({0, feature, 1, ""});
  for (std::size_t degree = 2, parent = 0; degree <= options.degree; ++degree) {
    for (const std::size_t parents_end = terms.size(); parent < parents_end; ++parent) {
      const Term last = terms[parent];
      if (!options.interaction_only) terms.push_back({parent, last.feature, last.power + 1, last.before});
      const std::string before = name_of(last, features) + ' ';
      for (std::size_t feature = last.feature + 1; feature < features.size(); ++feature)
        terms.push_back({parent, feature, 1, before});
      if (terms.size() <= most) continue;
      throw DataError{"{} features at degree {} make more than {} products, the limit for {} rows",
                      features.size(), options.degree, most, rows};
    }
  }
  return terms;
}

}  // namespace

void PolynomialFeatures::declare(Options& options) {
  options.add("degree", degree, at_least(1).up_to(max_degree), "The most factors in a product");
  options.add("interaction_only", interaction_only, "Multiply no feature by itself");
  options.add("include_bias", include_bias, "Start with a column of ones");
}

Table PolynomialFeatures::Learned::transform(const Table& table) const {
  const Names features = table.feature_names();
  const std::size_t rows = table.rows();
  const std::vector<Term> terms = terms_of(features, *this, rows);
  Buffer<double> written{terms.size() * rows};
  const auto cells = [&](std::size_t term) { return written.data() + term * rows; };
  write_column_major(table, 0, rows, cells(0), rows);
  // A round makes all the terms whose parents are ready. A thread takes megabytes, so that no two fault in
  // one page.
  for (std::size_t ready = features.size(); ready < terms.size();) {
    const std::size_t end =
        std::ranges::lower_bound(terms.begin() + ready, terms.end(), ready, {}, &Term::parent) -
        terms.begin();
    parallel_blocks(end - ready, 1 + 1'000'000 / (rows + 1), [&](std::size_t first, std::size_t last) {
      for (std::size_t term = ready + first; term < ready + last; ++term) {
        const double* parent = cells(terms[term].parent);
        std::transform(parent, parent + rows, cells(terms[term].feature), cells(term), std::multiplies{});
      }
    });
    ready = end;
  }

  const Array<double> products = std::move(written);
  std::vector<NamedColumn> columns;
  if (include_bias) columns.push_back({"1", Column::of_numbers(std::vector<double>(rows, 1))});
  for (std::size_t term = 0; term < terms.size(); ++term) {
    columns.push_back(
        {name_of(terms[term], features), Column::of_numbers(products.slice(term * rows, rows))});
  }
  return {std::move(columns), rows};
}

void PolynomialFeatures::Learned::plan_row(RowPlan& plan) const {
  const std::vector<Term> terms = terms_of(plan.model().input_schema().feature_names(), *this, 1);
  CellRefs cells = plan.features();
  for (const Term& term : std::span{terms}.subspan(cells.size())) {
    const CellRef parent = cells[term.parent];
    const CellRef feature = cells[term.feature];
    cells.push_back(plan.derive(parent.slot == feature.slot ? parent : CellRef{},
                                [a = parent.number, b = feature.number] { return *a * *b; }));
  }
  if (include_bias) plan.give(CellRef{.number = &plan.keep(1.0)});
  plan.give(cells);
}

void PolynomialFeatures::Learned::save(ArchiveWriter& archive) const {
  archive.put("degree", degree);
  archive.put("interaction_only", interaction_only);
  archive.put("include_bias", include_bias);
}

PolynomialFeatures::Learned PolynomialFeatures::Learned::load(const ArchiveReader& archive,
                                                              const Signature& /*signature*/) {
  const auto degree = archive.get<std::size_t>("degree");
  archive.require(degree <= max_degree, "the degree is within its limit");
  return {degree, archive.get<bool>("interaction_only"), archive.get<bool>("include_bias")};
}

}  // namespace cauce
