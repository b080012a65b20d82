#include <CLI/CLI.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/version.hpp>
#include <cauce/tabular/scorer.hpp>
#include <cauce/tabular/standard_pipelines.hpp>

#include "request.hpp"

namespace cauce::cli {
namespace {

/// An option that takes one word from a list, and stores what the word stands for.
template <class Member, class T>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Member& member,
                        const std::map<std::string, T>& choices, const std::string& help) {
  Names words;
  for (const auto& [word, value] : choices) words.push_back(word);
  const auto store = [&member, choices](const std::string& word) { member = choices.at(word); };
  return app.add_option_function<std::string>(name, store, help)->check(CLI::IsMember{words})->type_name("");
}

/// An option that may be repeated. It takes one argument each time, so that a file name may follow it.
CLI::Option* add_list(CLI::App& app, const std::string& name, Names& member, const std::string& type,
                      const std::string& help) {
  return app.add_option(name, member, help)->allow_extra_args(false)->type_name(type);
}

void add_reading(CLI::App& app, ReadOptions& options) {
  app.option_defaults()->group("READING, where a file is ambiguous");
  const auto store_separator = [&options](const std::string& word) {
    if (word.size() != 1 && word != "tab")
      throw CLI::ValidationError{"--separator", "expected one character, or tab"};
    options.separator = word == "tab" ? '\t' : word[0];
  };
  app.add_option_function<std::string>("--separator", store_separator, "One character, or tab");
  add_choice(app, "--header", options.header, std::map<std::string, bool>{{"true", true}, {"false", false}},
             "Whether the first row holds names");
  add_choice(app, "--decimal", options.decimal, std::map<std::string, char>{{".", '.'}, {",", ','}},
             "The decimal mark");
  add_choice(app, "--dates", options.dates,
             std::map<std::string, DateOrder>{{"day_first", DateOrder::day_first},
                                              {"month_first", DateOrder::month_first}},
             "How to read 03/04/2025");
  app.add_option("--encoding", options.encoding, "Such as windows-1252; by default UTF-8")->type_name("NAME");
  add_list(app, "--missing", options.missing, "TEXT", "A spelling of a missing cell; the model remembers it");
  add_list(app, "--text", options.text, "COLUMNS", "Keep these as text")->delimiter(',');
  app.option_defaults()->group("OPTIONS");
}

CLI::App& add_command(CLI::App& app, Request& request, Command command, const std::string& name,
                      const std::string& help, const std::string& example) {
  CLI::App& sub = *app.add_subcommand(name, help)->footer("Example: cauce " + name + ' ' + example);
  sub.callback([&request, command] { request.command = command; });
  sub.add_flag("--json", request.json, "Print one JSON object");
  sub.add_flag("-q,--quiet", request.quiet, "Show no progress");
  if (command == Command::options) return sub;
  sub.add_option_function<std::size_t>(
      "--threads", [&request](std::size_t count) { request.threads = count; }, "By default, all cores");
  add_reading(sub, request.reading);
  if (command == Command::predict || command == Command::evaluate) {
    sub.add_option("MODEL", request.model_file, "A model file")->required()->type_name("");
  }
  const bool takes_either = command == Command::inspect;
  if (!takes_either)
    sub.add_option("--schema", request.schema, "What the columns may hold, as JSON")->type_name("FILE");
  sub.add_option(takes_either ? "FILE" : "DATA", request.data,
                 takes_either ? "A model file or a table" : "A CSV, JSON Lines or Parquet file, or -")
      ->required()
      ->type_name("");
  return sub;
}

/// What to predict, and the columns that are no features.
CLI::Option* add_roles(CLI::App& app, Request& request) {
  Roles& roles = request.roles;
  CLI::Option* target = app.add_option("--target", roles.target, "What to predict")->type_name("COLUMN");
  add_choice(app, "--task", roles.problem,
             std::map<std::string, Problem>{{"classification", Problem::classification},
                                            {"regression", Problem::regression}},
             "By default, text or up to 30 whole numbers are classes");
  app.add_option("--positive", roles.positive, "The positive one of two classes")->type_name("LABEL");
  app.add_flag("--na-is-class,--na_is_class", roles.na_is_class, "A label such as NA is a class");
  app.add_option("--seed", request.seed, "Seeds every step and every split");

  app.option_defaults()->group("COLUMNS that are no features");
  add_list(app, "--drop", request.reading.drop, "COLUMNS", "Leave these out")->delimiter(',');
  add_list(app, "--id", roles.ids, "COLUMNS", "Copy these beside the predictions")->delimiter(',');
  app.add_option("--weight", roles.weight, "How much each row counts")->type_name("COLUMN");
  app.add_option("--group", roles.group, "Rows that splits keep together")->type_name("COLUMN");
  app.add_option("--time", roles.time, "The order that splits respect")->type_name("COLUMN");
  app.option_defaults()->group("OPTIONS");
  return target;
}

/// The pipeline to fit. Returns the option --target.
CLI::Option* add_pipeline(CLI::App& app, Request& request) {
  CLI::Option* target = add_roles(app, request);
  CLI::Option* spec = app.add_option("--spec", request.spec, "Any pipeline, as JSON")->type_name("FILE");
  app.add_option("--model", request.kind, "The kind of model, with the preparation that suits it")
      ->check(CLI::IsMember{family_names()})
      ->type_name("ONE OF")
      ->excludes(spec)
      ->needs(target);
  add_list(app, "--set", request.settings, "PATH=VALUE", "Change an option; `cauce options KIND` lists them");
  return target;
}

CLI::Option* add_metrics(CLI::App& app, Selection& selection, const std::string& help) {
  const auto is_known = [](const std::string& name) {
    const Names known = Scorer::names();
    return std::ranges::count(known, name) > 0
               ? ""
               : "there is no metric '" + name + "'" + suggestion(name, known);
  };
  return add_list(app, "--metric", selection.metrics, "NAME", help)->delimiter(',')->check(is_known);
}

void add_folds(CLI::App& app, Selection& selection) {
  app.add_option("--folds", selection.folds, "The number of folds")->capture_default_str();
  app.add_flag("!--no-shuffle", selection.shuffle, "Deal the rows into folds in order");
  add_choice(app, "--split-by,--split_by", selection.by,
             std::map<std::string, SplitBy>{{"chance", SplitBy::chance},
                                            {"classes", SplitBy::classes},
                                            {"group", SplitBy::group},
                                            {"time", SplitBy::time}},
             "By default the group, the time or the classes");
}

void add_limits(CLI::App& app, Selection& selection) {
  app.add_option("--time-budget", selection.time_budget, "End the search after this long")
      ->type_name("SECONDS");
  app.add_option("--journal", selection.journal, "Note each candidate here, and go on from what it has")
      ->type_name("FILE");
}

void add_train(CLI::App& app, Request& request) {
  CLI::App& train = add_command(app, request, Command::train, "train",
                                "Lock a test set away, audit, search for the best model, and test it once",
                                "penguins.csv --target species -o penguins.cauce");
  Selection& selection = request.selection;
  train.add_option("-o,--output", request.output, "The model file to write")->type_name("MODEL");
  add_roles(train, request)->required();
  add_folds(train, selection);
  add_metrics(train, selection, "What to choose by; by default log_loss or rmse")->expected(1);
  train.add_option("--test-size", selection.test_size, "The share that is locked away")
      ->capture_default_str();
  add_list(train, "--allow", selection.allowed, "COLUMNS", "Keep these, whatever the audit says")
      ->delimiter(',');
  train.add_option("--protocol", selection.record, "Record what was done, as JSON")->type_name("FILE");
  add_limits(train, selection);
}

void add_fit(CLI::App& app, Request& request) {
  CLI::App& fit =
      add_command(app, request, Command::fit, "fit", "Fit one pipeline on all rows, and save it",
                  "penguins.csv --target species --model logistic --set model.C=0.1 -o penguins.cauce");
  fit.add_option("-o,--output", request.output, "The model file to write")->required()->type_name("MODEL");
  add_pipeline(fit, request);
}

void add_cv(CLI::App& app, Request& request) {
  CLI::App& cv = add_command(app, request, Command::cv, "cv", "Cross-validate one pipeline",
                             "penguins.csv --target species --model forest --folds 10");
  add_pipeline(cv, request)->required();
  add_folds(cv, request.selection);
  add_metrics(cv, request.selection, "What to score by; by default the usual metrics");
}

void add_search(CLI::App& app, Request& request) {
  CLI::App& search =
      add_command(app, request, Command::search, "search", "Choose a pipeline's options by cross-validation",
                  "penguins.csv --target species --model tree --grid model.max_depth=2,4,none -o tree.cauce");
  Selection& selection = request.selection;
  search.add_option("-o,--output", request.output, "Refit the best on all rows, and save it")
      ->type_name("MODEL");
  add_pipeline(search, request)->required();
  search
      .add_option(
          "--grid", selection.grid,
          "Values to try; or, to draw from, uniform:LOW:HIGH, log_uniform:LOW:HIGH or integers:LOW:HIGH")
      ->type_name("PATH=A,B")
      ->required();
  CLI::Option* random = search.add_option("--random", selection.random, "Try this many, drawn at random");
  search.add_option("--tpe", selection.guided, "Try this many, guided by the scores so far")
      ->excludes(random);
  add_folds(search, selection);
  add_metrics(search, selection, "The first decides; by default log_loss or rmse");
  add_limits(search, selection);
}

/// CLI11 says that a name is unexpected; this adds the nearest known one.
std::string fault_message(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  const CLI::App& command = chosen.empty() ? *app : *chosen.front();
  const Names extras = app->remaining(true);
  std::string message = error.what();
  if (!extras.empty() && (chosen.empty() || extras.front().starts_with("--"))) {
    Names known;
    for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
    for (const CLI::App* inner : command.get_subcommands(nullptr)) known.push_back(inner->get_name());
    message = "there is no '" + extras.front() + "'" + suggestion(extras.front(), known);
  }
  return "error: " + message + "\nSee cauce " + (chosen.empty() ? "" : command.get_name() + ' ') + "--help\n";
}

}  // namespace

std::variant<Request, int> parse_arguments(int argc, char** argv) {
  Request request;
  CLI::App app{"From a table to a saved model and its predictions.", "cauce"};
  app.set_version_flag("--version", "cauce " + std::string{version()});
  app.require_subcommand(1)->failure_message(fault_message);

  for (const auto add : {add_train, add_fit, add_cv, add_search}) add(app, request);
  CLI::App& predict =
      add_command(app, request, Command::predict, "predict", "Write a prediction for each row, as CSV",
                  "penguins.cauce new.csv -o predictions.csv");
  predict
      .add_option("-o,--output", request.output,
                  "A .csv, .csv.gz or .parquet file; by default, standard output")
      ->type_name("FILE");
  add_list(predict, "--id", request.roles.ids, "COLUMNS", "Copy these beside the predictions")
      ->delimiter(',');
  CLI::App& evaluate = add_command(app, request, Command::evaluate, "evaluate",
                                   "Score a model on labelled rows", "penguins.cauce test.csv");
  add_metrics(evaluate, request.selection, "More to score by; the file is then read whole");
  add_command(app, request, Command::inspect, "inspect", "Show what a model file or a table holds",
              "penguins.cauce")
      .add_option("--by", request.described_by, "Describe a table for each value of this column")
      ->type_name("COLUMN");
  add_command(app, request, Command::options, "options",
              "List the options of a kind of model, of a step, or of all steps", "logistic")
      .add_option("NAME", request.kind, "A kind such as forest, or a step such as PCA")
      ->type_name("");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (request.data == "-") request.data = "/dev/stdin";
  return request;
}

}  // namespace cauce::cli
