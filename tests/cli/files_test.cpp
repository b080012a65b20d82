// Formats, the schema contract, limits and memory, through the command line.
#include <cauce/io.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include "shell.hpp"

using namespace cauce;
using namespace cauce::testing;

namespace {

/// The most memory that a command held, in kilobytes.
long peak_memory(const Shell& shell, const std::string& command) {
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':$PATH && {} >out", shell.path().string(), CAUCE_PROGRAMS, command);
  const pid_t child = fork();
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", line.c_str(), nullptr));
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  REQUIRE(status == 0);
  return usage.ru_maxrss;
}

}  // namespace

TEST_CASE_FIXTURE(Shell, "every format gives the same predictions, from a file or a pipe") {
  write_table(read_csv(path() / "data/penguins.csv", {.missing = {"NA"}}), path() / "t.parquet");
  output("cauce fit t.parquet --target species --model forest --missing NA -o m");
  const std::string expected = output("cauce predict m data/penguins.csv");
  CHECK(output("cauce predict m t.parquet") == expected);
  CHECK(output("cat t.parquet | cauce predict m -") == expected);
  CHECK(output("gzip < data/penguins.csv | cauce predict m -") == expected);
  CHECK(output(
            "(head -9 data/penguins.csv | gzip; tail -n +10 data/penguins.csv | gzip) | cauce predict m -") ==
        expected);
  CHECK(output("cauce predict m t.parquet -o p.csv.gz >log && gzip -d < p.csv.gz") == expected);
  output("cauce predict m t.parquet -o p.parquet");
  CHECK(to_csv(read_table(path() / "p.parquet")) == expected);
  write("t.csv", "a\nMu\xf1oz\n");
  CHECK(json("cauce inspect t.csv --encoding latin1")["schema"][0]["levels"][0] == "Muñoz");
}

TEST_CASE_FIXTURE(Shell, "a model reads new rows as its training file was spelled") {
  write("train.csv",
        "x;on;y\n1,5;13/01/2025;a\n2,5;14/02/2025;a\n2.000,5;15/11/2025;b\n1.800;16/12/2025;b\n");
  output("cauce fit train.csv --target y --model logistic -o m");
  CHECK(output("printf 'x;on\\n1.900;03/11/2025\\n' | cauce predict m -") ==
        output("printf 'x,on\\n1900,2025-11-03\\n' | cauce predict m -"));
}

TEST_CASE_FIXTURE(Shell,
                  "a schema is checked at fitting and at predicting, and a report comes with predictions") {
  write("schema.json", R"({"columns": [{"name": "importe", "unit": "EUR", "min": 0},
                                       {"name": "resultado_posterior", "known": "after_outcome"}]})");
  const std::string fit =
      "cauce fit data/service_leak.csv --target incidencia --model logistic --schema schema.json -o m";
  check_fails(1, "only after the outcome", fit);
  output(fit + " --drop resultado_posterior");
  CHECK(json("cauce inspect m")["schema"][1]["declared"]["unit"] == "EUR");

  Table rows = read_csv(path() / "data/service.csv");
  std::vector<double> cents = to_vector(rows["importe"].numbers());
  for (double& amount : cents) amount *= 100;
  write_csv(rows.with("importe", Column::of_numbers(cents)), path() / "cents.csv");
  CHECK(run("cauce predict m data/service.csv").err.empty());
  CHECK(run("cauce predict m cents.csv").err.find("'importe' may have changed its unit") !=
        std::string::npos);

  const std::string header = "uso,importe,antiguedad,canal,segmento\n";
  write("new.csv", header + "0,50,5,aplicacion,nuevo\n0,50,5, WEB,nuevo\n");
  const auto predicted = json("cauce predict m new.csv");
  CHECK(predicted["report"][0]["levels"] == nlohmann::json{{"aplicacion", 1}});
  CHECK(predicted["warnings"].size() == 1);
  write("dollars.json", R"({"columns": [{"name": "importe", "unit": "USD"}]})");
  check_fails(1, "'importe' is in 'USD'; expected 'EUR'", "cauce predict m new.csv --schema dollars.json");
  check_fails(1, "declared at least 0",
              "cauce predict m " + write("bad.csv", header + "0,-5,5,web,nuevo\n").string());
  check_fails(2, "'new.csv': cannot read the schema", "cauce predict m new.csv --schema new.csv");
  CHECK(json("cauce inspect data/iris.csv --by target")["description"][0]["median"] == 5);
}

TEST_CASE_FIXTURE(Shell, "input past a limit is refused within 1 GB, even if it never ends") {
  const auto check_refused = [&](const std::string& cause, const std::string& source) {
    check_fails(1, cause, fmt::format("ulimit -d 1000000; ({}) | cauce inspect - --threads 2", source));
  };
  check_refused("limit of 64 MiB", "echo a,b; printf '1,\"'; yes");
  check_refused("limit of 64 MiB", "cat /dev/zero | gzip -1");
  check_refused("limit of 1000000 columns", "yes a, | head -n 5000000 | tr -d '\\n'");
  check_refused("nests more than 128 deep", R"(printf '{"a":'; yes [ | head -n 1000000 | tr -d '\n')");
  check_refused("cells for each byte", "seq 1000000 | sed 's/.*/{\"&\":1}/'");
  check_fails(2, "nests more than 128 deep",
              "ulimit -d 1000000; (yes [ | head -n 20000000) > deep.json; cauce fit data/iris.csv --spec "
              "deep.json -o m");
  write("spec.json", R"({"step": "OneHotEncoder"})");
  output("(echo id; seq -f x%g 70000) > ids.csv && cauce fit ids.csv --spec spec.json -o m");
  check_fails(1, "4294967296", "ulimit -d 1000000; cauce predict m ids.csv --threads 2");
}

TEST_CASE_FIXTURE(Shell, "ten times the rows take no more memory to predict or to score") {
  output("cauce fit data/service.csv --target incidencia --model logistic -o m");
  const auto peak = [&](const std::string& command, int copies) {
    return peak_memory(
        *this, fmt::format("(cat data/service.csv; yes \"$(tail -n +2 data/service.csv)\" | head -n {}) | "
                           "cauce {} m - --threads 2",
                           1500 * copies, command));
  };
  for (const std::string command : {"predict", "evaluate"})
    CHECK(peak(command, 2000) < 1.15 * peak(command, 200));
}
