// The signature and traits of a routine, parsed from the description of its family.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "probe/call/model.h"

namespace numport {
namespace call {

enum Trait : unsigned {
  kLevel1 = 1 << 0,
  kLevel2 = 1 << 1,
  kLevel3 = 1 << 2,
  kExtension = 1 << 3,           // in no standard, so its handling of bad arguments is its own
  kZeroAlphaSkips = 1 << 4,      // with alpha = 0 reference BLAS does not read the inputs
  kZeroAlphaPromised = 1 << 19,  // and its manual says that they need not be set
  kOptional = 1 << 20,           // a helper of reference BLAS's, which others need not export
  kNewInCblas = 1 << 21,         // its complex forms came to CBLAS only after reference BLAS 3.10
  kZeroBetaSkips = 1 << 5,       // with beta = 0 the output need not be set
  kForwardOnly = 1 << 6,         // libraries differ on increments below 1
  kNewlyBackward = 1 << 18,      // negative increments are defined only since reference BLAS 3.10
  kFortranOnly = 1 << 7,
  kNeverEmpty = 1 << 17,  // sizes of zero may be refused
  kReturnsIndex = 1 << 8,
  kNoNan = 1 << 9,  // libraries differ on NaN
  kNoInfinity = 1 << 10,
  kNoSubnormals = 1 << 11,  // the hardware may flush them, or the standard algorithm divides by one
  kUsesSpots = 1 << 12,     // the description reads kSpot and kSpotLine
  kBatched = 1 << 13,
  kOpenBlasOnly = 1 << 14,  // other vendors use the name with other arguments
  kMostUsed = 1 << 15,      // has the most special paths, so it gets the most cases
  kNoScaling = 1 << 16,     // the description chooses its own magnitudes
  kLapack = 1 << 22,        // its C interface is LAPACKE, and not CBLAS
  kThreaded = 1 << 23,      // of LAPACK: OpenBLAS has code of its own for it, mostly with threads
  kQueryReadsInputs = 1 << 24,
  kStrided = 1 << 25,      // a batch whose members follow one another in each operand
  kAllBfloat16 = 1 << 26,  // its scalars too
  kZerosCount = 1 << 27,   // more zeros in a vector may change the result
};

// A call that is made before a family's own, as getrf is before getrs. The fields are as in Family. An
// argument with a name that is already known is that same argument. Its routine must be described too.
struct EarlierCall {
  const char* names;
  const char* signature;
};

// `names` has a word for each of s, d, c and z, or "-". `signature` has a word for each argument:
//   layout (C interfaces only), order, side, uplo, diag, trans, transa, transb; "=NT" limits the letters
//   "NAME=NV" is any other flag, with those letters
//   "NAME:int=1,-1" is an integer with one of those values; ":logical" if no value is illegal
//   m, n, k, kl, ku; "NAME:size" is any other size
//   alpha, beta; "NAME:alpha" for another name; ":real" if it is real in a complex routine
//   work, or "NAME:work", is a workspace (":real" or ":int"), and lNAME is its length; so are iwork, bwork
//   and, in complex routines only, rwork. LAPACKE takes none of these
//   info is LAPACK's INFO
//   "NAME:callback" is a function that tells whether its first argument has a positive real part
//   any other word is an operand (":real" or ":int" again; ":value" if C takes it by value). It is an input
//   unless it is ":out", ":inout", or ":scratch" for one that is destroyed. ldX or incX is its stride
//   ":result" marks an operand whose value on entry is of no interest to a reader
//   strideX, after those, is the distance between the members of a strided batch, of which there are `batch`
//   ":if-real", ":if-complex" and ":if-c" mark an argument that only some routines of the family have
//   "?NAME=a,b,c" is no argument but a choice for the description, found in kForm
struct Family {
  using Describe = void (*)(Model& model, const Case& call);

  Family(const char* the_names, const char* the_signature, unsigned the_traits, Describe the_description,
         std::vector<EarlierCall> the_earlier_calls = std::vector<EarlierCall>())
      : names(the_names),
        signature(the_signature),
        traits(the_traits),
        describe(the_description),
        earlier_calls(std::move(the_earlier_calls)) {}

  const char* names;
  const char* signature;
  unsigned traits;
  Describe describe;
  std::vector<EarlierCall> earlier_calls;
};

constexpr const char* kLapackePrefix = "LAPACKE_";

struct Argument {
  enum Type {
    flag,
    choice,
    size,
    scalar,
    operand,
    leading_dimension,
    increment,
    batch_stride,
    workspace,
    workspace_length,
    info,
    callback
  };

  std::string name;
  Type type = operand;
  int slot = -1;
  int operand_index = -1;
  int workspace_index = -1;
  std::string letters;
  std::vector<std::string> words;  // of a choice
  Use use = Use::in;
  bool logical = false;
  bool real = false;
  bool integer = false;
  bool by_value = false;
  bool is_result = false;
};

// One function that a case calls.
struct Invocation {
  std::string name;
  std::vector<int> arguments;  // indexes into Routine::arguments
  bool has_query = false;      // it takes the length of a workspace, so it can be asked for the best one
};

struct Routine {
  std::string name;  // "dgemm", "cblas_dgemm" or "LAPACKE_dgetrf"
  const Family* family = nullptr;
  bool cblas = false;
  bool lapacke = false;
  bool complex = false;
  Format format = kDouble;
  std::vector<Argument> arguments;      // its own in their order, then those that only earlier calls take
  std::vector<Invocation> invocations;  // the earlier calls, then its own
  std::string form_name;
  std::vector<std::string> forms;
  std::vector<int> sides;              // the slots of its sizes, but for the widths of a band
  std::vector<int> operand_arguments;  // by operand, indexes into `arguments`
  std::vector<int> stride_arguments;   // -1 where there is none

  std::vector<int> workspace_arguments;  // by workspace
  int named_slots = 0;                   // how many it uses from kFirstNamedSlot on

  bool is(unsigned traits) const { return (family->traits & traits) != 0; }
  bool is_c() const { return cblas || lapacke; }
  // Whether every library with its interface has to export it.
  bool is_standard() const { return !is(kExtension | kOptional) && !(cblas && complex && is(kNewInCblas)); }
  bool is_band_width(int slot) const { return is(kLevel2) && slot >= kK; }
  bool has(Argument::Type type) const;
  // Null if there is none.
  const Argument* argument_named(const std::string& argument) const;
  const Argument* argument_in(int slot) const;
  const Argument* operand_argument(int operand) const { return indexed(operand_arguments, operand); }
  const Argument* stride_argument(int operand) const { return indexed(stride_arguments, operand); }

 private:
  const Argument* indexed(const std::vector<int>& indexes, int operand) const {
    const bool present = operand < static_cast<int>(indexes.size()) && indexes[operand] >= 0;
    return present ? &arguments[indexes[operand]] : nullptr;
  }
};

// `precision` is an index into the family's names. The family must outlive the routine.
Routine routine_of(const Family& family, size_t precision, bool is_c);

// Appends a routine for each precision and interface of the family, which must outlive them.
// Throws std::length_error if it has more arguments than a case can hold.
void add_family(const Family& family, std::vector<Routine>& all);

}  // namespace call
}  // namespace numport
