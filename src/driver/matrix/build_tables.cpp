#include "driver/matrix/build_tables.h"

#include "driver/model/report.h"
#include "driver/support/files.h"
#include "driver/support/secrets.h"
#include "driver/support/settings.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kLongestPlainOption = 12;

std::string product_in(const Fields& fields, const toml::node* node) {
  if (node == nullptr) return "";
  const fs::path path = fs::path(fields.text_in(*node)).lexically_normal();
  if (path.is_absolute() || *path.begin() == ".." || path == ".")
    fields.refuse(*node, "this must be a path within the source, since the build runs in a copy of that");
  return path;
}

Recipe recipe_in(const Fields& fields, const toml::table& table, const MatrixDefinition& matrix) {
  fields.allow_only(table, "key", {"source", "command", "library", "lapack"});
  for (const std::string key : {"source", "command", table.contains(kLapackAxis) ? kLapackAxis : "library"}) {
    if (!table.contains(key)) fields.refuse(table, "[build] needs a " + key);
  }
  Recipe recipe;
  const std::string source = fields.text_in(*table.get("source"));
  recipe.source =
      beside_file(matrix, starts_with(source, "~/") ? environment_value("HOME") + source.substr(1) : source);
  // A multi-line string keeps the line ends of a file that was saved on Windows.
  recipe.command = replaced(fields.text_in(*table.get("command")), "\r\n", "\n");
  recipe.library = product_in(fields, table.get("library"));
  recipe.lapack = product_in(fields, table.get("lapack"));
  std::error_code unreadable;
  if (!fs::is_directory(recipe.source, unreadable))
    fields.refuse(*table.get("source"), "the source " + recipe.source + " is not a folder");
  return recipe;
}

Tools tools_in(const Fields& fields, const toml::table& table, const MatrixDefinition& matrix) {
  fields.allow_only(table, "key", {"cc", "cxx", "fc", "ar"});
  if (!table.contains("cc") && !table.contains("fc") && !table.contains("cxx"))
    fields.refuse(table, "a toolchain needs at least one of cc, cxx and fc");
  Tools tools;
  for (const auto& [key, node] : table) {
    const std::string tool = fields.text_in(node);
    const bool is_relative = tool[0] != '/' && contains(tool.substr(0, tool.find(' ')), "/");
    tools[upper_case(std::string(key.str()))] = is_relative ? beside_file(matrix, ".") + tool : tool;
  }
  return tools;
}

}  // namespace

void read_build_tables(const Fields& fields, const toml::table& file, MatrixDefinition& matrix) {
  if (const toml::node* build = file.get("build"))
    matrix.recipe = recipe_in(fields, fields.table_in(*build, "build"), matrix);
  matrix.toolchain_is_librarys = matrix.recipe.has_value();
  const toml::node* toolchains = file.get("toolchains");
  if (toolchains == nullptr) return;
  if (!matrix.recipe) fields.refuse(*toolchains, "[toolchains] needs a [build] table");
  for (const auto& [key, node] : fields.table_in(*toolchains, "toolchains")) {
    const std::string name(key.str());
    const toml::table& table = fields.table_in(node, "toolchains." + name);
    if (!table.empty() && table.cbegin()->second.is_table())
      fields.refuse(node, fmt::format("a name with a dot needs quotes: [toolchains.\"{}.{}\"]", name,
                                      table.cbegin()->first.str()));
    matrix.toolchains[name] = tools_in(fields, table, matrix);
  }
}

void check_build_variable(const Fields& fields, const MatrixDefinition& matrix, const std::string& name,
                          const toml::node& values) {
  if (!matrix.recipe)
    fields.refuse(values, "unknown axis '" + name +
                              "'; an axis in capitals is a variable for a [build], and the environment axis "
                              "sets those of a run");
  if (contains({"CC", "CXX", "FC", "AR", "RANLIB"}, name))
    fields.refuse(values, name + " comes from the toolchain axis; name your compilers in [toolchains]");
  if (starts_with(name, "NUMPORT_")) fields.refuse(values, "numport sets " + name + " itself");
  // The cells would look different and test the same.
  if (contains(name, "_NUM_THREADS") || name == "OPENBLAS_CORETYPE" || name == "BLIS_ARCH_TYPE" ||
      starts_with(name, "OMP_"))
    fields.refuse(values, name + " would reach only the build; use the threads, kernel or environment axis");
}

std::string public_option(const std::string& name, const std::string& value) {
  hide_ambient_variables({{name, value}});
  const bool is_plain = (value.size() <= kLongestPlainOption || value[0] == '-') &&
                        public_output(name + "=" + value) == name + "=" + value;
  if (is_plain || is_public_setting(name)) return value;
  hide_variables({{name, value}});
  return public_environment_name(name + "=" + value).substr(name.size() + 1);
}

}  // namespace numport
