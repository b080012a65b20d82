// A row as a JSON object, read as a stream of events so that no tree is built.
#include <cauce/core/error.hpp>
#include <cauce/core/predictor.hpp>

#include <algorithm>

#include "json.hpp"

namespace cauce {
namespace {

class RowReader final : public Json::json_sax_t {
 public:
  explicit RowReader(Predictor& predictor) : predictor_{predictor} {}

  bool null() override { return take(std::nullopt); }
  bool boolean(bool value) override { return take(value); }
  bool number_integer(std::int64_t value) override { return take(value); }
  bool number_unsigned(std::uint64_t value) override { return take(value); }
  bool number_float(double value, const std::string& /*text*/) override { return take(value); }
  bool string(std::string& value) override { return take(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }

  bool key(std::string& name) override {
    if (depth_ == 1) name_ = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return depth_ == 0 ? ++depth_ > 0 : enter("an object"); }
  bool start_array(std::size_t /*size*/) override { return enter("a list"); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    throw DataError{"the row is not JSON: {:.200}", message.substr(message.find("] ") + 2)};
  }

 private:
  void require_object() const {
    if (depth_ == 0) throw DataError{"the row is not a JSON object"};
  }

  bool take(const FieldValue& value) {
    require_object();
    if (depth_ == 1) predictor_.set(name_, value);
    return true;
  }

  /// Steps into a member that holds others, which is fine as long as the model does not read it.
  bool enter(std::string_view what) {
    require_object();
    const std::span<const Field> fields = predictor_.model().input_schema().fields();
    if (depth_++ == 1 && std::ranges::find(fields, name_, &Field::name) != fields.end())
      throw DataError{"field '{}' holds {}; expected one value", name_, what};
    return true;
  }

  Predictor& predictor_;
  std::string name_;
  std::ptrdiff_t depth_ = 0;
};

}  // namespace

Predictor& Predictor::set_json(std::string_view object) try {
  clear();
  RowReader reader{*this};
  Json::sax_parse(object, &reader);
  return *this;
} catch (const Error&) {
  clear();
  throw;
}

}  // namespace cauce
