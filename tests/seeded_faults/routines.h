/* clang-format off */
/* The BLAS and a part of LAPACK, described apart from numport's own descriptions. A signature has a word for each argument:
     s u d    side, uplo, diag
     t T      the first and the second transpose; tT or tC if it has only that and N
     m n k    sizes
     l h      the band's widths below and above
     a b      alpha, beta; aR if real
     Mrc      a matrix and its leading dimension, r by c; with t or T after it, that flag swaps the two
     Vr Fr    a vector of length r and its increment, which for F must be positive
     P        a packed triangle
     W        the length of a workspace, which is -1 in a query
     y        the layout, which CBLAS puts first in levels 2 and 3
     -        anything else
   A length is a size, or o (the order on that side), w (a band's rows), x or y (the lengths in y := op(A) x).
   An output ends in "!". ROUTINE takes the result's type, the name, the precision, the level and the signature.
   LAPACK is level 4. */
/* clang-format on */
#pragma once

#define REAL(name, level, signature) \
  ROUTINE(int, s##name, 's', level, signature) ROUTINE(int, d##name, 'd', level, signature)
#define COMPLEX(name, level, signature) \
  ROUTINE(int, c##name, 'c', level, signature) ROUTINE(int, z##name, 'z', level, signature)
#define ALL(name, level, signature) REAL(name, level, signature) COMPLEX(name, level, signature)

/* clang-format off */
#define BLAS_ROUTINES \
  ALL(gemm, 3, "t T m n k a Mmkt MknT b Mmn!") \
  ALL(symm, 3, "s u m n a Moo Mmn b Mmn!") \
  COMPLEX(hemm, 3, "s u m n a Moo Mmn b Mmn!") \
  ALL(syrk, 3, "u tT n k a Mnkt b Mnn!") \
  COMPLEX(herk, 3, "u tC n k aR Mnkt bR Mnn!") \
  ALL(syr2k, 3, "u tT n k a Mnkt Mnkt b Mnn!") \
  COMPLEX(her2k, 3, "u tC n k a Mnkt Mnkt bR Mnn!") \
  ALL(trmm, 3, "s u t d m n a Moo Mmn!") \
  ALL(trsm, 3, "s u t d m n a Moo Mmn!") \
  ALL(gemv, 2, "t m n a Mmn Vx b Vy!") \
  ALL(gbmv, 2, "t m n l h a Mwn Vx b Vy!") \
  REAL(symv, 2, "u n a Mnn Vn b Vn!") \
  REAL(sbmv, 2, "u n h a Mwn Vn b Vn!") \
  REAL(spmv, 2, "u n a P Vn b Vn!") \
  COMPLEX(hemv, 2, "u n a Mnn Vn b Vn!") \
  COMPLEX(hbmv, 2, "u n h a Mwn Vn b Vn!") \
  COMPLEX(hpmv, 2, "u n a P Vn b Vn!") \
  ALL(trmv, 2, "u t d n Mnn Vn!") \
  ALL(tbmv, 2, "u t d n h Mwn Vn!") \
  ALL(tpmv, 2, "u t d n P Vn!") \
  ALL(trsv, 2, "u t d n Mnn Vn!") \
  ALL(tbsv, 2, "u t d n h Mwn Vn!") \
  ALL(tpsv, 2, "u t d n P Vn!") \
  REAL(ger, 2, "m n a Vm Vn Mmn!") \
  COMPLEX(geru, 2, "m n a Vm Vn Mmn!") \
  COMPLEX(gerc, 2, "m n a Vm Vn Mmn!") \
  REAL(syr, 2, "u n a Vn Mnn!") \
  REAL(spr, 2, "u n a Vn P!") \
  COMPLEX(her, 2, "u n aR Vn Mnn!") \
  COMPLEX(hpr, 2, "u n aR Vn P!") \
  REAL(syr2, 2, "u n a Vn Vn Mnn!") \
  REAL(spr2, 2, "u n a Vn Vn P!") \
  COMPLEX(her2, 2, "u n a Vn Vn Mnn!") \
  COMPLEX(hpr2, 2, "u n a Vn Vn P!") \
  ALL(axpy, 1, "n a Vn Vn!") \
  ALL(scal, 1, "n a Fn!") \
  ALL(copy, 1, "n Vn Vn!") \
  ALL(swap, 1, "n Vn! Vn!") \
  REAL(rot, 1, "n Vn! Vn! - -") \
  REAL(rotm, 1, "n Vn! Vn! -") \
  ROUTINE(int, csscal, 'c', 1, "n aR Fn!") \
  ROUTINE(int, zdscal, 'z', 1, "n aR Fn!") \
  ROUTINE(float, sdot, 's', 1, "n Vn Vn") \
  ROUTINE(double, ddot, 'd', 1, "n Vn Vn") \
  ROUTINE(complex_float, cdotu, 'c', 1, "n Vn Vn") \
  ROUTINE(complex_float, cdotc, 'c', 1, "n Vn Vn") \
  ROUTINE(complex_double, zdotu, 'z', 1, "n Vn Vn") \
  ROUTINE(complex_double, zdotc, 'z', 1, "n Vn Vn") \
  ROUTINE(float, snrm2, 's', 1, "n Fn") \
  ROUTINE(double, dnrm2, 'd', 1, "n Fn") \
  ROUTINE(float, scnrm2, 'c', 1, "n Fn") \
  ROUTINE(double, dznrm2, 'z', 1, "n Fn") \
  ROUTINE(float, sasum, 's', 1, "n Fn") \
  ROUTINE(double, dasum, 'd', 1, "n Fn") \
  ROUTINE(float, scasum, 'c', 1, "n Fn") \
  ROUTINE(double, dzasum, 'z', 1, "n Fn") \
  ROUTINE(int, isamax, 's', 1, "n Fn") \
  ROUTINE(int, idamax, 'd', 1, "n Fn") \
  ROUTINE(int, icamax, 'c', 1, "n Fn") \
  ROUTINE(int, izamax, 'z', 1, "n Fn")

#define LAPACK_ROUTINES \
  ALL(getrf, 4, "m n Mmn! - -") \
  ALL(getrs, 4, "t n k Mnn - Mnk! -") \
  ALL(gesv, 4, "n k Mnn! - Mnk! -") \
  ALL(getri, 4, "n Mnn! - - W -") \
  ALL(potrf, 4, "u n Mnn! -") \
  ALL(potrs, 4, "u n k Mnn Mnk! -") \
  ALL(posv, 4, "u n k Mnn! Mnk! -") \
  ALL(potri, 4, "u n Mnn! -") \
  ALL(trtri, 4, "u d n Mnn! -") \
  ALL(trtrs, 4, "u t d n k Mnn Mnk! -") \
  ALL(sytrf, 4, "u n Mnn! - - W -") \
  ALL(geqrf, 4, "m n Mmn! - - W -") \
  ALL(gelqf, 4, "m n Mmn! - - W -") \
  REAL(syev, 4, "- u n Mnn! - - W -") \
  COMPLEX(heev, 4, "- u n Mnn! - - W - -")

#define ROUTINES BLAS_ROUTINES LAPACK_ROUTINES
/* clang-format on */

#define ROUTINE(type, name, precision, level, signature) routine_##name,
enum { ROUTINES routine_count };
#undef ROUTINE
