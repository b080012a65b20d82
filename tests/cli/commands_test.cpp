#include <cauce/io/csv.hpp>

#include "shell.hpp"
#include "support/reference.hpp"

using namespace cauce;
using namespace cauce::testing;

TEST_CASE_FIXTURE(Shell, "fit, evaluate and inspect give scikit-learn's figures on the service table") {
  const Table service = read_csv(path() / "data/service.csv");
  write_csv(concat(service.take(expected_rows("/service/train")),
                   service.take(expected_rows("/service/validation"))),
            path() / "train.csv");
  write_csv(service.take(expected_rows("/service/test")), path() / "test.csv");

  const auto fitted = json("cauce fit train.csv --target incidencia --model logistic --set model.C=0.1 -o m");
  CHECK(fitted["rows"] == 1200);
  CHECK(fitted["seconds"].contains("fit"));
  const auto scored = json("cauce evaluate m test.csv");
  CHECK(scored["scores"]["log_loss"].get<double>() ==
        doctest::Approx{expected_number("/service/final/test/log_loss")});
  CHECK(scored["confusion"]["counts"][1][0] == expected_number("/service/final/test/confusion/1/0"));
  CHECK(json("cauce inspect m")["schema"][3]["levels"] == Names{"telefono", "tienda", "web"});
  CHECK(json("cauce inspect test.csv")["schema"][0]["missing"] == 38);
  CHECK(output("cauce inspect m").find("cat__canal_web") != std::string::npos);
}

TEST_CASE_FIXTURE(Shell, "every kind of model beats the baseline, for classes and for a quantity") {
  const auto score = [&](const std::string& kind, const std::string& table, const std::string& target,
                         const char* metric) {
    output(fmt::format("cauce fit {} --target {} --model {} --seed 1 -o m", table, target, kind));
    return json("cauce evaluate m " + table)["scores"][metric].get<double>();
  };
  output("grep -v NA,NA data/penguins.csv > measured.csv");
  CHECK(score("dummy", "data/penguins.csv", "species", "accuracy") == doctest::Approx{152.0 / 344});
  CHECK(score("dummy", "measured.csv", "bill_depth_mm", "r2") == doctest::Approx{0});
  for (const std::string kind : {"logistic", "ridge", "knn", "tree", "forest", "boosting", "svm", "mlp"}) {
    CAPTURE(kind);
    if (kind != "ridge") CHECK(score(kind, "data/penguins.csv", "species", "accuracy") > 0.95);
    if (kind != "logistic") CHECK(score(kind, "measured.csv", "bill_depth_mm", "r2") > 0.75);
  }
}

TEST_CASE_FIXTURE(Shell, "a program without LibTorch or Arrow predicts with a saved network") {
  output("cauce fit data/penguins.csv --target species --model mlp -o m");
  CHECK(output("predict_penguin m").starts_with("Gentoo\n"));
  const std::string libraries = output("ldd $(command -v predict_penguin) | cut -d' ' -f1");
  CHECK(libraries.find("libtbb") != std::string::npos);
  for (const char* name : {"torch", "c10", "arrow"}) CHECK(libraries.find(name) == std::string::npos);
}

TEST_CASE_FIXTURE(Shell, "predictions come in input order, with ids and labels as written") {
  write(
      "train.csv",
      "id,x,when,y\n007,1,2025-01-01,=no\n008,-9,2025-01-02,=no\n009,8,2025-03-01,sí\n010,9,2025-03-02,sí\n");
  output("cauce fit train.csv --target y --id id --missing=-9 --model logistic -o m");
  write("new.csv", "When;X;id\n2 Mar 2025;8,5;0042\n01.01.2025;-9;7\n01.01.2025;;8\n");
  output("cat new.csv | cauce predict m - > predictions.csv");
  const Table table = read_csv(path() / "predictions.csv");
  CHECK(table.names() == Names{"id", "prediction", "probability_=no", "probability_sí"});
  CHECK(table["id"] == Column::of_texts({"0042", "7", "8"}));
  CHECK(table["prediction"] == Column::of_texts({"sí", "'=no", "'=no"}));
  CHECK(table["probability_sí"].text(1) == table["probability_sí"].text(2));
  CHECK(json("cauce predict m new.csv")["predictions"][1]["prediction"] == "=no");
}

TEST_CASE_FIXTURE(Shell, "bad data exits with 1 and bad usage with 2, and neither touches the model file") {
  const std::string fit = " --target y --model logistic -o m";
  output("cauce fit " + write("good.csv", "x,y\n1,a\n2,b\n").string() + fit);
  const std::string before = read_text(path() / "m");
  for (const auto& [cause, text] : std::vector<std::pair<std::string, std::string>>{
           {"no column 'y'", "x,z\n1,a\n"},
           {"line 4: column 'x' has 'tall'", "x,y\n1,a\n2,b\ntall,a\n"},
           {"column 'x' has an infinite value", "x,y\n1,a\ninf,b\n"},
           {"missing label", "x,y\n1,a\n2,\n3,b\n"},
           {"only one class", "x,y\n1,a\n2,a\n"},
           {"no rows", "x,y\n"}}) {
    check_fails(1, cause, "cauce fit " + write("bad.csv", text).string() + fit);
  }
  check_fails(1, "'absent.csv': No such file", "cauce fit absent.csv" + fit);
  check_fails(1, "cannot write 'absent/m'", "cauce fit good.csv --target y --model dummy -o absent/m");
  check_fails(1, "lacks the column 'x'", "cauce predict m data/iris.csv");
  check_fails(1, "damaged", "head -c 300 m > cut && cauce predict cut good.csv");
  check_fails(1, "standard output", "cauce predict m good.csv > /dev/full");
  check_fails(2, "above 0", "cauce fit good.csv --set model.C=0" + fit);
  check_fails(2, "did you mean 'model.C'", "cauce fit good.csv --set C=1" + fit);
  check_fails(2, "did you mean '--weight'", "cauce fit good.csv --wieght x" + fit);
  check_fails(2, "did you mean 'predict'", "cauce perdict");
  check_fails(2, "also an input", "cauce predict m good.csv -o m");
  CHECK(read_text(path() / "m") == before);
}

TEST_CASE_FIXTURE(Shell, "the reference page lists today's options") {
  const std::string page = read_text(source_path("docs/options.md"));
  CHECK_MESSAGE(page.substr(page.find("## ")) == output("cauce options"), "rewrite it from `cauce options`");
}
