#include "driver/reach/routines.h"

#include "driver/model/report.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

// The calls among LAPACK's families that have checks, including those made through routines that have none.
// As in the checks' own names, "sy" stands for "he" too, "sb" for "hb", and "or" for "un".
const std::map<std::string, std::string> kCallees = {
    {"gesv", "getrf getrs"},
    {"getrf", "getf2 laswp"},
    {"getrs", "laswp"},
    {"getri", "trtri"},
    {"trtri", "trti2"},
    {"posv", "potrf potrs"},
    {"potrf", "potf2"},
    {"potri", "trtri lauum"},
    {"lauum", "lauu2"},
    {"pbsv", "pbtrf pbtrs"},
    {"pbtrf", "potf2"},
    {"sysv", "sytrf sytrs"},
    {"sycon", "sytrs"},
    {"gels", "geqrf gelqf ormqr ormlq trtrs lange"},
    {"gelsd", "geqrf gelqf ormqr ormlq lacpy lange"},
    {"gelss", "geqrf gelqf ormqr ormlq orgqr lacpy lange"},
    {"gelsy", "geqp3 ormqr lange"},
    {"geqp3", "geqrf ormqr"},
    {"gesdd", "geqrf gelqf orgqr ormqr ormlq lacpy lange"},
    {"gesvd", "geqrf gelqf orgqr ormqr ormlq lacpy lange"},
    {"geev", "gebal gehrd orghr lacpy lange"},
    {"geevx", "gebal gehrd orghr lacpy lange"},
    {"gees", "gebal gehrd orghr trsyl lacpy lange"},
    {"orghr", "orgqr"},
    {"gges", "geqrf ormqr orgqr tgsen lacpy lange"},
    {"ggev", "geqrf ormqr orgqr lacpy lange"},
    {"syev", "sterf orgqr"},
    {"syevd", "sterf ormqr lacpy"},
    {"syevr", "sterf stemr stebz stein ormqr"},
    {"syevx", "sterf stebz stein orgqr ormqr lacpy"},
    {"sygv", "potrf syev"},
    {"sygvd", "potrf syevd"},
    {"sygvx", "potrf syevx"},
    {"sbevd", "sterf lacpy"},
    {"sbevx", "sterf stebz stein lacpy"},
    {"stev", "sterf"},
};

// No routine of LAPACK's calls these.
const std::vector<std::string> kNeverCalled = {"dsdot", "sdsdot", "srotg",  "drotg",
                                               "crotg", "zrotg",  "srotmg", "drotmg"};

std::string family_of(const std::string& routine) {
  std::string family = routine.substr(1);
  for (const auto& [complex, real] : {std::pair("he", "sy"), {"hb", "sb"}, {"un", "or"}}) {
    if (starts_with(family, complex)) family.replace(0, 2, real);
  }
  return family;
}

// Complex routines call real ones of their width.
std::string precisions_under(char precision) {
  return precision == 'z' ? "zd" : precision == 'c' ? "cs" : std::string(1, precision);
}

void add_callees(char precision, const std::string& family, std::set<std::string>& reached) {
  const auto callees = kCallees.find(family);
  for (const std::string& callee : split(callees == kCallees.end() ? "" : callees->second, ' ')) {
    // These exist only in real arithmetic.
    const bool is_real = callee == "sterf" || callee == "stebz";
    const char own = is_real ? precisions_under(precision).back() : precision;
    if (reached.insert(own + callee).second) add_callees(precision, callee, reached);
  }
}

}  // namespace

std::string plain_name(const std::string& symbol) {
  std::string name = lower_case(symbol.substr(starts_with(symbol, "scipy_") ? 6 : 0));
  for (const std::string ending : {"_", "64", "_", "_f08ts", "_f08"}) {
    if (name.size() > ending.size() && name.compare(name.size() - ending.size(), ending.size(), ending) == 0)
      name.resize(name.size() - ending.size());
  }
  return starts_with(name, "lapacke_") ? replaced(name, "_work", "") : name;
}

std::set<std::string> reachable_routines(const Imports& imports, const std::vector<CheckInfo>& checks) {
  std::set<std::string> routines;
  std::set<std::string> fortran_names;
  std::set<std::string> callees;
  std::string blas_precisions;
  std::string lapack_precisions;
  for (const std::string& name : imports.unchecked_lapack) lapack_precisions += precisions_under(name[0]);
  for (const CheckInfo& check : checks) {
    if (imports.names.count(lower_case(check.routine)) == 0 || !routines.insert(check.routine).second)
      continue;
    const std::string name = fortran_name_of(check.routine);
    fortran_names.insert(replaced(name, "_sub", ""));
    if (!check.calls_blas) continue;
    blas_precisions += precisions_under(name[0]);
    add_callees(name[0], family_of(name), callees);
  }
  blas_precisions += lapack_precisions;

  for (const CheckInfo& check : checks) {
    const std::string& name = check.routine;
    if (fortran_names.count(name) > 0) routines.insert(name);
    if (check.precision.empty() || name != fortran_name_of(name) || contains(kNeverCalled, name)) continue;
    if (check.calls_blas
            ? contains(lapack_precisions, check.precision) || callees.count(name[0] + family_of(name)) > 0
            : contains(blas_precisions, check.precision))
      routines.insert(name);
  }
  return routines;
}

}  // namespace numport
