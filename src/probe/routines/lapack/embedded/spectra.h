// Judges eigenvalues and singular values that come without their vectors.
#pragma once

#include "probe/routines/lapack/embedded/identities.h"

/* Reflects the columns of `m` from `first` on, so that its row `row` has zeros after position `first`. It
   does so only from that row down, and returns the reflector's vector, which has length 1 or 0. */
static inline struct matrix clear_row(struct oracle_case* c, struct matrix m, long row, long first) {
  const struct matrix v = new_matrix(c, m.columns, 1), sums = new_matrix(c, m.rows, 1);
  for (long k = first + 1; k < m.columns; k++) v.at[k] = ~AT(m, row, k);
  if (largest(v) == 0) return v;
  const dcomplex head = v.at[first] = ~AT(m, row, first);
  rescale(v, -exponent_of(v));
  v.at[first] += (head == 0 ? 1 : head / modulus(head)) * frobenius_norm(v);
  const double length = frobenius_norm(v);
  for (long k = first; k < m.columns; k++) {
    v.at[k] /= length;
    for (long i = row; i < m.rows; i++) sums.at[i] += times(AT(m, i, k), v.at[k]);
  }
  for (long k = first; k < m.columns; k++)
    for (long i = row; i < m.rows; i++) AT(m, i, k) -= times(sums.at[i], 2 * ~v.at[k]);
  return v;
}

/* Replaces `m` with (I - 2 v v') m, from row `first` and column `column` on. */
static inline void reflect_left(struct matrix m, struct matrix v, long first, long column) {
  for (long j = column; j < m.columns; j++) {
    dcomplex sum = 0;
    for (long i = first; i < m.rows; i++) sum += times(~v.at[i], AT(m, i, j));
    for (long i = first; i < m.rows; i++) AT(m, i, j) -= times(2 * sum, v.at[i]);
  }
}

/* The diagonal, and beside it the subdiagonal, of a real tridiagonal matrix with the same eigenvalues. It
   destroys `a`, which is Hermitian. */
static inline struct matrix reduce_hermitian(struct oracle_case* c, struct matrix a) {
  const struct matrix t = new_matrix(c, a.rows, 2);
  for (long k = 0; k < a.rows; k++) {
    AT(t, k, 0) = re(AT(a, k, k));
    if (k + 1 == a.rows) break;
    const struct matrix v = clear_row(c, a, k, k + 1);
    if (largest(v) > 0) reflect_left(a, v, k + 1, k + 1);
    AT(t, k, 1) = modulus(AT(a, k, k + 1));
  }
  return t;
}

/* Likewise, for a matrix whose eigenvalues are the singular values of `a` and their negatives. `a` has no
   more rows than columns. */
static inline struct matrix reduce_general(struct oracle_case* c, struct matrix a) {
  const struct matrix t = new_matrix(c, 2 * a.rows, 2);
  for (long k = 0; k < a.rows; k++) {
    clear_row(c, a, k, k);
    AT(t, 2 * k, 1) = modulus(AT(a, k, k));
    if (k + 1 == a.rows) break;
    const struct matrix column = adjoint(c, columns_of(a, k, 1));
    reflect_left(a, clear_row(c, column, 0, k + 1), k + 1, k + 1);
    AT(t, 2 * k + 1, 1) = modulus(column.at[k + 1]);
  }
  return t;
}

/* How many eigenvalues of such a tridiagonal matrix are less than x, by Sturm's sequence. */
static inline long count_below(struct matrix t, double x) {
  long count = 0;
  double pivot = 1;
  for (long i = 0; i < t.rows; i++) {
    const double e = i > 0 ? re(AT(t, i - 1, 1)) : 0;
    pivot = re(AT(t, i, 0)) - x - e * e / pivot;
    if (fabs(pivot) < 1e-290) pivot = -1e-290;
    count += pivot < 0;
  }
  return count;
}

/* By bisection. `index` counts from 0, and no element of the matrix that was reduced is much above 1. */
static inline double eigenvalue_at(struct matrix t, long index) {
  double low = -4 * (double)t.rows - 4 * largest(t), high = -low;
  for (int step = 0; step < 80; step++) {
    const double middle = (low + high) / 2;
    *(count_below(t, middle) > index ? &high : &low) = middle;
  }
  return high;
}

static inline int is_eigenvalue_at(struct matrix t, long index, double x, double bound) {
  return count_below(t, x - bound) <= index && count_below(t, x + bound) > index;
}

/* `value` is eigenvalue number `index` of 2^exponent t. `name` is the output that must hold it at `position`,
 * if any must. */
static inline void require_eigenvalue_at(struct oracle_case* c, struct matrix t, int exponent, long index,
                                         double value, double share, double norm, const char* what,
                                         const char* name, long position) {
  if (is_eigenvalue_at(t, index, ldexp(value, -exponent), share * ldexp(norm, -exponent) + 1e-280)) return;
  const double truth = norm == 0 ? 0 : ldexp(eigenvalue_at(t, index), exponent);
  require_small(c, fabs(value - truth), share, norm, what, position);
  note_answer(c, name, position, 0, truth, bound_for(c, share, norm));
}

static inline void require_singular_values(struct oracle_case* c, struct matrix a, struct matrix s) {
  const int exponent = exponent_of(a);
  const struct matrix t = reduce_general(c, rescaled(c, a.rows > a.columns ? adjoint(c, a) : a, -exponent));
  const double share = tolerance(c, most_of(a.rows, a.columns)), norm = two_norm(c, a);
  for (long i = 0; i < s.rows && c->verdict < WRONG_RESULT; i++)
    require_eigenvalue_at(c, t, exponent, t.rows - 1 - i, re(s.at[i]), share, norm,
                          "S differs from the singular values at", "S", i);
}

/* `direction` is 1 for ascending and -1 for descending. */
static inline void require_order(struct oracle_case* c, struct matrix values, double direction,
                                 const char* name) {
  for (long i = 1; i < values.rows; i++)
    if (!(direction * re(values.at[i]) >= direction * re(values.at[i - 1])))
      reject(c, WRONG_RESULT, "%s is out of order: %.9g comes before %.9g", name, re(values.at[i - 1]),
             re(values.at[i]));
}

/* beta a - alpha b is singular, within rounding of the norms that are given. */
static inline void require_root(struct oracle_case* c, struct matrix a, struct matrix b, dcomplex alpha,
                                dcomplex beta, double a_norm, double b_norm, long position) {
  const struct matrix pencil = combination(c, beta, a, -alpha, b);
  const int exponent = exponent_of(pencil);
  const double inverse_norm = frobenius_norm(inverse_of(c, rescaled(c, pencil, -exponent)));
  const double distance = !isfinite(largest(pencil))                   ? NAN
                          : isfinite(inverse_norm) && inverse_norm > 0 ? ldexp(1 / inverse_norm, exponent)
                                                                       : 0;
  require_small(c, distance, tolerance(c, setting(c, "n")), modulus(beta) * a_norm + modulus(alpha) * b_norm,
                "the shifted matrix misses being singular for eigenvalue", position);
}

/* The operand `whole` of a complex routine, or its parts from a real one. */
static inline struct matrix joined(struct oracle_case* c, const char* whole, const char* real,
                                   const char* imaginary) {
  if (has_operand(c, whole)) return after(c, whole);
  const struct matrix w = combination(c, 1, after(c, real), number_of(0, 1), after(c, imaginary));
  for (long j = 0; j < w.rows; j += im(w.at[j]) == 0 ? 1 : 2)
    if (im(w.at[j]) != 0 && !(im(w.at[j]) > 0 && j + 1 < w.rows && im(w.at[j + 1]) < 0))
      reject(c, WRONG_RESULT, "eigenvalue %ld does not start a conjugate pair", j + 1);
  return w;
}

static inline struct matrix alphas_of(struct oracle_case* c) {
  return has_operand(c, "BETA") ? joined(c, "ALPHA", "ALPHAR", "ALPHAI") : joined(c, "W", "WR", "WI");
}

/* A standard problem is a pencil with B = I and each beta 1. */
static inline struct matrix betas_of(struct oracle_case* c) {
  if (has_operand(c, "BETA")) return after(c, "BETA");
  const struct matrix ones = new_matrix(c, setting(c, "n"), 1);
  for (long i = 0; i < ones.rows; i++) ones.at[i] = 1;
  return ones;
}

/* Each costs an inverse, so only a few of a large problem are tried. The traces of A and of its square are as
   well conditioned as A, and they show an eigenvalue that is missing or repeated. */
static inline void require_roots(struct oracle_case* c, struct matrix alpha, struct matrix beta,
                                 int has_vectors) {
  const struct matrix a = before(c, "A"), b = has_operand(c, "B") ? before(c, "B") : identity(c, a.rows);
  const long n = a.rows,
             tried = has_vectors ? 0
                     : n <= 8    ? n
                     : n <= 40   ? 2
                                 : 1,
             first = choice_of(c, "root", n);
  for (long k = 0; k < tried; k++)
    require_root(c, a, b, alpha.at[(first + k) % n], beta.at[(first + k) % n], two_norm(c, a), two_norm(c, b),
                 (first + k) % n);
  if (has_operand(c, "B")) return;
  const struct matrix unit = rescaled(c, a, -exponent_of(a)), w = rescaled(c, alpha, -exponent_of(a));
  dcomplex sum = 0, squares = 0;
  for (long j = 0; j < n; j++) {
    sum += w.at[j] - AT(unit, j, j);
    squares += times(w.at[j], w.at[j]);
    for (long i = 0; i < n; i++) squares -= times(AT(unit, i, j), AT(unit, j, i));
  }
  const double norm = frobenius_norm(unit);
  require_small(c, modulus(sum), tolerance(c, n), 2 * norm,
                "the sum of the eigenvalues differs from the trace of A", -1);
  require_small(c, modulus(squares), tolerance(c, n), 2 * norm * norm,
                "the sum of their squares differs from the trace of A A", -1);
}
