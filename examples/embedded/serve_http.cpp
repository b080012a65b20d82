// A prediction service over HTTP. docs/serving.md describes its routes.
//
//     serve_http MODEL [PORT [HOST]]
//
// It listens on 127.0.0.1:8080 by default, and port 0 is any free one.
#include <cauce/core/ascii.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/tabular/builtin_steps.hpp>

#include <httplib.h>

#include <deque>
#include <nlohmann/json.hpp>

using namespace cauce;
using Json = nlohmann::ordered_json;

namespace {

constexpr std::size_t most_body_bytes = 1 << 20;
constexpr std::size_t most_connections = 64;

/// One loaded model, with as many predictors as requests have needed at once.
class Version {
 public:
  Version(const std::filesystem::path& path, int its_number) : model{load_model(path)}, number{its_number} {
    if (model.kind() == Kind::transformer)
      throw FileError{"'{}' holds a transformer, which predicts nothing", path.string()};
    lend();  // A model that cannot be planned fails now, and not at its first request.
  }

  Json predict(std::string_view row) {
    const auto predictor = lend();
    const Prediction prediction = predictor->set_json(row).predict();
    if (model.kind() == Kind::regressor) return {{"version", number}, {"prediction", prediction.value()}};
    Json probabilities;
    for (const std::string& label : model.classes().names().levels())
      probabilities[label] = prediction.probability(label);
    return {{"version", number}, {"prediction", prediction.label()}, {"probabilities", probabilities}};
  }

  Json schema() const {
    Json fields = Json::array();
    for (const auto& [name, type, levels] : model.input_schema().fields()) {
      fields.push_back({{"name", name}, {"type", to_string(type)}});
      if (levels.size() > 0) fields.back()["levels"] = levels.levels();
    }
    return {{"version", number}, {"fields", fields}, {"classes", model.classes().names().levels()}};
  }

  Json novelties() {
    const std::scoped_lock lock{mutex_};
    Novelties total;
    for (const Predictor& predictor : predictors_) total += predictor.novelties();
    Json fields = Json::object();
    for (const auto& field : total.fields)
      fields[field.name] = {
          {"new_levels", field.new_levels}, {"missing", field.missing}, {"out_of_range", field.out_of_range}};
    return {{"version", number}, {"rows", total.rows}, {"fields", fields}};
  }

  const Model model;
  const int number;

 private:
  /// A predictor that no other request has, until the pointer is gone.
  std::shared_ptr<Predictor> lend() {
    std::unique_lock lock{mutex_};
    if (idle_.empty()) idle_.push_back(&predictors_.emplace_back(model));
    Predictor* predictor = idle_.back();
    idle_.pop_back();
    lock.unlock();
    return {predictor, [this](Predictor* returned) {
              const std::scoped_lock again{mutex_};
              idle_.push_back(returned);
            }};
  }

  std::mutex mutex_;
  std::deque<Predictor> predictors_;
  std::vector<Predictor*> idle_;
};

/// The model in use. A request keeps the version that it started with, so a reload disturbs none.
class Service {
 public:
  explicit Service(std::filesystem::path path)
      : path_{std::move(path)}, current_{std::make_shared<Version>(path_, 1)} {}

  std::shared_ptr<Version> current() {
    const std::scoped_lock lock{mutex_};
    return current_;
  }

  /// Reads the file again. If that throws, the old version stays.
  Json reload() {
    const std::scoped_lock one_at_a_time{reloading_};
    auto next = std::make_shared<Version>(path_, current()->number + 1);
    const std::scoped_lock lock{mutex_};
    current_.swap(next);
    return {{"version", current_->number}};
  }

 private:
  std::filesystem::path path_;
  std::mutex reloading_;
  std::mutex mutex_;
  std::shared_ptr<Version> current_;
};

void reply(httplib::Response& response, int status, const Json& body) {
  response.status = status;
  response.set_content(body.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json");
}

/// A route that gives `answer(body)`, or else the status `on_error` and the cause.
httplib::Server::Handler route(int on_error, const std::function<Json(std::string_view)>& answer) {
  return [=](const httplib::Request& request, httplib::Response& response) {
    try {
      reply(response, httplib::OK_200, answer(request.body));
    } catch (const Error& error) {
      reply(response, on_error, {{"error", error.what()}});
    }
  };
}

void add_routes(httplib::Server& server, Service& service) {
  constexpr int our_fault = httplib::InternalServerError_500;
  server.Post("/predict",
              route(httplib::BadRequest_400, [&](auto row) { return service.current()->predict(row); }));
  server.Post("/reload", route(httplib::UnprocessableContent_422, [&](auto) { return service.reload(); }));
  server.Get("/schema", route(our_fault, [&](auto) { return service.current()->schema(); }));
  server.Get("/novelties", route(our_fault, [&](auto) { return service.current()->novelties(); }));
  server.Get("/health", route(our_fault, [&](auto) { return Json{{"version", service.current()->number}}; }));
  server.set_error_handler([](const httplib::Request&, httplib::Response& response) {
    if (response.body.empty())
      reply(response, response.status, {{"error", httplib::status_message(response.status)}});
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const auto wanted_port = parse_number<std::uint16_t>(argc > 2 ? argv[2] : "8080");
  if (argc < 2 || argc > 4 || !wanted_port) throw OptionError{"usage: serve_http MODEL [PORT [HOST]]"};
  const std::string host = argc > 3 ? argv[3] : "127.0.0.1";
  Service service{argv[1]};

  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool{most_connections}; };
  server.set_payload_max_length(most_body_bytes).set_tcp_nodelay(true).set_keep_alive_max_count(100'000);
  // By default a second server would share the port, and take some of the requests.
  server.set_socket_options([](socket_t socket) {
    constexpr int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  add_routes(server, service);

  const int port = *wanted_port == 0                         ? server.bind_to_any_port(host)
                   : server.bind_to_port(host, *wanted_port) ? *wanted_port
                                                             : -1;
  if (port < 0) throw Error{"cannot listen on {}:{}", host, *wanted_port};
  fmt::print("listening on http://{}:{}\n", host, port);
  std::fflush(stdout);
  return server.listen_after_bind() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
