#include "probe/suites/cluster/solve.h"

#include <dlfcn.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "probe/core/channel.h"
#include "probe/core/check.h"
#include "probe/core/random.h"
#include "probe/runtimes/timing/sampling.h"
#include "protocol/text.h"

namespace numport {
namespace cluster {
namespace {

constexpr int kUsualBlock = 128;
// One column of the grid factors each panel at the speed of level 2, while the others wait. That takes a
// small matrix longer than wide blocks save.
constexpr int kNarrowBlock = 64;
constexpr int kFewColumnsOfRank = 8192;
// ScaLAPACK indexes a rank's part with 32-bit integers. The margin allows for uneven parts.
constexpr double kMostElementsOfRank = 2e9;
constexpr double kMostResidual = 16;  // HPL's limit, on the same measure

// The matrix is never stored twice. Column -1 is the right side.
double element_at(int64_t row, int64_t column) {
  const uint64_t bits = scramble(static_cast<uint64_t>((column + 1) << 32 | row));
  return static_cast<double>(bits >> 11) / 9007199254740992.0 - 0.5;
}

// The indexes that one row or column of the grid holds.
std::vector<int> indexes_of(int place, int places, int order, int block) {
  std::vector<int> indexes;
  for (int index = 0; index < order; ++index) {
    if (index / block % places == place) indexes.push_back(index);
  }
  return indexes;
}

class Solver {
 public:
  Solver(const mpi::Library& mpi, const Request& request)
      : mpi_(mpi), ranks_(request.job.world_size), handle_(dlopen(request.job.scalapack.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
    if (dlsym(handle_, "MPI_Comm_size") != mpi.function("MPI_Comm_size"))
      throw std::runtime_error(request.job.scalapack + " belongs to another MPI than " + request.mpi.path);
    std::vector<double> elements = {
        std::min(static_cast<double>(request.job.solve_bytes) / sizeof(double), kMostElementsOfRank)};
    reduce(elements, "min");
    order_ = std::max(ranks_ * kUsualBlock,
                      static_cast<int>(std::sqrt(elements[0] * ranks_)) / kUsualBlock * kUsualBlock);
    int grid_rows = static_cast<int>(std::sqrt(ranks_));
    while (ranks_ % grid_rows != 0) --grid_rows;
    int grid_columns = ranks_ / grid_rows;
    block_ = order_ / grid_columns < kFewColumnsOfRank ? kNarrowBlock : kUsualBlock;
    int row = 0;
    int column = 0;
    call("Cblacs_pinfo", {&row, &column});
    call("Cblacs_get", {-1, 0, &context_});
    call("Cblacs_gridinit", {&context_, "R", grid_rows, grid_columns});
    call("Cblacs_gridinfo", {context_, &grid_rows, &grid_columns, &row, &column});
    rows_ = indexes_of(row, grid_rows, order_, block_);
    columns_ = indexes_of(column, grid_columns, order_, block_);
  }

  void run(mpi::World& world) {
    std::vector<double> solution(order_);
    const double seconds = factor_and_solve(solution);
    const double residual = residual_of(solution);
    if (info_ != 0 || !(residual < kMostResidual))
      world.failures.push_back(failure_of(
          Kind::wrong_result, Severity::fail, "pdgesv",
          printed("pdgesv of order %d gives INFO = %d and a scaled residual of %.3g, where 16 is the limit",
                  order_, info_, residual)));
    const double order = order_;
    world.figures = {figure_of("solve", {(2 * order / 3 + 1.5) * order * order / seconds / 1e9}),
                     figure_of("solve-order", {order})};
    world.figures[0].threads = ranks_;
    ++world.calls;
  }

 private:
  void call(const char* name, const std::vector<Word>& arguments) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(std::string("the ScaLAPACK does not export ") + name);
    call_function(function, arguments);
    heartbeat();
  }

  void reduce(std::vector<double>& values, const char* operation) const {
    mpi_.call("MPI_Allreduce",
              {mpi_.in_place(), values.data(), static_cast<int64_t>(values.size()), mpi_.constant("double"),
               mpi_.constant(operation), mpi_.constant("comm_world")});
  }

  // Returns the seconds that the slowest rank took.
  double factor_and_solve(std::vector<double>& solution) {
    // A power of two as the leading dimension would map the columns to the same cache sets.
    const int stride = static_cast<int>(rows_.size()) + 8;
    std::vector<double> a(static_cast<size_t>(stride) * columns_.size());
    std::vector<double> b(stride);
    for (size_t j = 0; j < columns_.size(); ++j, heartbeat()) {
      for (size_t i = 0; i < rows_.size(); ++i) a[i + j * stride] = element_at(rows_[i], columns_[j]);
    }
    for (size_t i = 0; i < rows_.size(); ++i) b[i] = element_at(rows_[i], -1);
    std::vector<int> pivots(stride + block_);
    static const int one = 1;  // static, since gcc 4.8 cannot take the address of a captured constant
    const int of_a[] = {1, context_, order_, order_, block_, block_, 0, 0, stride};
    const int of_b[] = {1, context_, order_, 1, block_, block_, 0, 0, stride};
    mpi_.call("MPI_Barrier", {mpi_.constant("comm_world")});
    std::vector<double> seconds = {timing::seconds_of([&] {
      call("pdgesv_",
           {&order_, &one, a.data(), &one, &one, of_a, pivots.data(), b.data(), &one, &one, of_b, &info_});
    })};
    reduce(seconds, "max");
    for (size_t i = 0; columns_[0] == 0 && i < rows_.size(); ++i) solution[rows_[i]] = b[i];
    reduce(solution, "sum");
    return seconds[0];
  }

  // |Ax - b| / (eps (|A| |x| + |b|) n) in the maximum norm, by the probe's own arithmetic.
  double residual_of(const std::vector<double>& x) const {
    std::vector<double> product(order_);
    std::vector<double> row_sums(order_);
    for (const int column : columns_) {
      for (const int row : rows_) {
        const double value = element_at(row, column);
        product[row] += value * x[column];
        row_sums[row] += std::fabs(value);
      }
      heartbeat();
    }
    reduce(product, "sum");
    reduce(row_sums, "sum");
    double error = 0;
    double largest_x = 0;
    for (int row = 0; row < order_; ++row) {
      if (!std::isfinite(product[row])) return product[row];
      error = std::max(error, std::fabs(product[row] - element_at(row, -1)));
      largest_x = std::max(largest_x, std::fabs(x[row]));
    }
    return error / (DBL_EPSILON / 2 *
                    (*std::max_element(row_sums.begin(), row_sums.end()) * largest_x + 0.5) * order_);
  }

  const mpi::Library& mpi_;
  const int ranks_;
  void* const handle_;
  int order_ = 0;
  int block_ = 0;
  int context_ = 0;
  int info_ = 0;
  std::vector<int> rows_;
  std::vector<int> columns_;
};

}  // namespace

void solve(const mpi::Library& mpi, const Request& request, mpi::World& world) {
  Solver(mpi, request).run(world);
}

}  // namespace cluster
}  // namespace numport
