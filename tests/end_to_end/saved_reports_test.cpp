// The page, the Markdown summary and comparisons.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/cli.h"

namespace numport::test {
namespace {

constexpr const char* kMarkup = "</script><img src=x onerror=document.title='owned'> | *bold* [a](b)";

// Runs `script` in the page once it has loaded, and returns the value of its last statement.
std::string in_browser(const std::string& page, const std::string& script) {
  const ScratchFolder folder;
  const std::string copy = folder.path() + "/page.html";
  write_file(copy, read_if_present(page) + "<script>function test() {" + script +
                       "} document.body.textContent = 'RESULT ' + test() + ' END';</script>");
  const Ran ran =
      shell(shell_command({"timeout", "120", "chromium", "--headless", "--no-sandbox", "--disable-gpu",
                           "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                           "--user-data-dir=" + folder.path(), "--dump-dom", "file://" + copy}));
  const size_t start = ran.out.rfind("RESULT ");
  INFO(ran.err);
  REQUIRE(start != std::string::npos);
  return ran.out.substr(start + 7, ran.out.find(" END", start) - start - 7);
}

std::string saved(const ScratchFolder& folder, const std::string& fault, const std::string& filter,
                  const char* level = "quick") {
  static int count = 0;
  std::string path = folder.path() + "/" + std::to_string(++count) + ".json";
  numport(Words{"run", "--level", level, "--no-diagnosis", "--filter", filter, "--json", path} +
          faulty(fault));
  return path;
}

}  // namespace

TEST_CASE("the page shows the grid, the findings and the plots, and its filters work", "[slow]") {
  const ScratchFolder folder;
  const std::string page = folder.path() + "/page.html";
  const std::string summary = folder.path() + "/summary.md";
  write_file(folder.path() + "/matrix.toml", R"(level = "quick"
filter = ["blas/rounding/ddot", "blas/nan-scalar/dgemm", "threads/sweep/dgemm*"]
[axes]
library = { name = ")" + std::string(kMarkup) + R"(", value = ")" +
                                                 fixture("libfaulty.so") + R"(" }
environment = [{}, { FAULT = "worker-crash" }, { FAULT = "nan-beta" }]
)");
  REQUIRE(numport({"matrix", folder.path() + "/matrix.toml", "--html", page, "--markdown", summary}).code ==
          1);
  CHECK(in_browser(page, R"(
    const all = selector => [...document.querySelectorAll(selector)];
    const shown = () => all('article').filter(a => a.offsetHeight).map(a => a.querySelector('.badge').textContent).join('+');
    const type = (name, value) => { form.elements[name].value = value; form.elements[name].dispatchEvent(new Event('input', {bubbles: true})); };
    const seen = [document.title, all('img').length, all('.grid b').map(b => b.textContent).join('+'), all('svg').length,
                  all('polyline').every(line => line.getBBox().width), shown()];
    seen.push(all('article')[0].querySelectorAll('details[open] dd[data-name]').length && all('details[open] dt').slice(0, 10).map(dt => dt.textContent).join('+'));
    all('.grid button')[2].click(); seen.push(shown());
    all('.grid button')[2].click(); type('kind', 'crash'); seen.push(shown());
    type('text', 'nowhere'); seen.push(form.elements.count.value);
    seen.push(performance.getEntriesByType('resource').length);
    return seen.join(' ; ');)") ==
        "numport report ; 0 ; pass+fail+warn ; 2 ; true ; fail+warn ; "
        "where+built+call+only+upstream+stack+tried+avoid "
        "by+rebuild+replay ; warn ; fail ; 0 findings ; 0");

  const std::string markdown = read_if_present(summary);
  CHECK_THAT(markdown,
             Catch::StartsWith("## numport: FAIL") && Catch::Contains("| pass | **fail** | warn |"));
  CHECK_THAT(markdown,
             Catch::Contains("\\<img src=x onerror=document.title='owned'\\> \\| \\*bold\\* \\[a\\](b)"));
  CHECK_THAT(markdown, Catch::Contains("\n    replay   numport replay threads/sweep/dgemm"));
}

TEST_CASE("a saved report gives the same reports again") {
  const ScratchFolder folder;
  const auto at = [&](const char* name) { return folder.path() + "/" + name; };
  const auto outputs = [&](const std::string& name) {
    return Words{"--json",     at("") + name + ".json", "--html", at("") + name + ".html",
                 "--markdown", at("") + name + ".md"};
  };
  REQUIRE(numport(Words{"run", "--level", "quick", "--filter", "blas/[er]*/dgemm"} + faulty("crash") +
                  outputs("a"))
              .code == 1);
  CHECK(numport(Words{"report", at("a.json")} + outputs("b")).code == 1);
  CHECK(replaced(read_if_present(at("a.json")), R"("command":"run")", R"("command":"report")") ==
        read_if_present(at("b.json")));
  CHECK(read_if_present(at("a.md")) == read_if_present(at("b.md")));
  CHECK(numport({"report", at("a.json"), "--baseline", at("b.json")}).code == 0);
  CHECK_THAT(numport({"report", at("a.json"), "--html", at("a.json")}).err,
             Catch::Contains("would be overwritten"));
  nlohmann::json damaged = nlohmann::json::parse(read_if_present(at("a.json")));
  for (nlohmann::json& result : damaged["results"]) result["findings"].clear();
  write_file(at("b.json"), damaged.dump());
  CHECK_THAT(numport({"report", at("b.json")}).err, Catch::Contains("and no finding"));
  CHECK(numport({"report", source_path("tests/baselines/x86_64.json"), "--html", at("c.html")}).code == 1);
}

TEST_CASE("compare tells new, fixed, unchanged and lost apart") {
  const ScratchFolder folder;
  const std::string both = "blas/exact/dgemm,blas/nan-scalar/dgemm";
  const std::string sound = saved(folder, "none", both);
  const std::string wrong = saved(folder, "tail", both);
  const auto compare = [](const Words& arguments, int code, const std::string& totals) {
    const Ran ran = numport(Words{"compare"} + arguments);
    CHECK(ran.code == code);
    CHECK_THAT(ran.out, Catch::Contains(totals));
  };
  compare({sound, wrong}, 1, "FAIL: 1 new, 0 fixed, 0 unchanged; 0 checks lost");
  compare({wrong, sound}, 0, "PASS: 0 new, 1 fixed, 0 unchanged");
  compare({wrong, wrong}, 0, "PASS: 0 new, 0 fixed, 1 unchanged");

  const std::string fewer = saved(folder, "none", "blas/exact/dgemm");
  compare({wrong, fewer}, 2, "INCOMPLETE: 0 new, 1 fixed, 0 unchanged; 1 check lost");
  compare({wrong, fewer, "--allow-lost"}, 0, "lost      blas/nan-scalar/dgemm");
  compare({saved(folder, "tail", both, "standard"), sound}, 2, "it ran at quick, not standard");

  const std::string twice = folder.path() + "/twice.json";
  numport({"report", sound, sound, "--json", twice});
  compare({twice, sound}, 2, "it ran on fewer such libraries");

  const std::string warning = saved(folder, "nan-beta", both);
  compare({sound, warning}, 0, "PASS: 1 new");
  compare({sound, warning, "--strict"}, 1, "FAIL: 1 new");
  const nlohmann::json json =
      nlohmann::json::parse(numport({"compare", sound, warning, "--json", "/dev/stdout"}).out);
  CHECK(json["new"][0]["check"] == "blas/nan-scalar/dgemm");
}

}  // namespace numport::test
