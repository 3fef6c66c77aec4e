// Matrix-vector routines.
#include "probe/routines/routines.h"

namespace numport {
namespace routines {

using namespace call;

namespace {

void multiply_vector(Model& model, const Case& call, View a) {
  const View x = model.vector(model.columns(a));
  const View y = model.vector(model.rows(a));
  // With an empty matrix the standard returns at once, and y is not even scaled.
  model.assign(y, {term(call.alpha(), a, x), term(model.columns(a) == 0 ? kOne : call.beta(), y)});
}

void gemv(Model& model, const Case& call) {
  multiply_vector(model, call, model.apply(call[kTransA], model.matrix(call.m(), call.n())));
}

void gbmv(Model& model, const Case& call) {
  multiply_vector(model, call,
                  model.apply(call[kTransA], model.band(call.m(), call.n(), call[kKl], call[kKu])));
}

template <Storage storage, Mirror mirror>
void symv(Model& model, const Case& call) {
  multiply_vector(model, call, model.triangle(call.n(), storage, mirror));
}

template <Storage storage>
void trmv(Model& model, const Case& call) {
  const View a = model.apply(call[kTransA], model.triangle(call.n(), storage, Mirror::none));
  const View x = model.vector(call.n());
  model.assign(x, {term(kOne, a, x)});
}

template <Storage storage>
void trsv(Model& model, const Case& call) {
  const View a = model.apply(call[kTransA], model.triangle(call.n(), storage, Mirror::none));
  const View x = model.vector(call.n());
  model.solve(a, x, kOne, true);
}

template <char trans>
void ger(Model& model, const Case& call) {
  const View x = model.vector(call.m());
  const View y = model.vector(call.n());
  const View a = model.matrix(call.m(), call.n());
  model.assign(a, {term(call.alpha(), x, model.apply(trans, y)), term(kOne, a)});
}

template <Storage storage, Mirror mirror>
void syr(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View a = model.triangle(call.n(), storage, mirror);
  const View row = mirror == Mirror::hermitian ? x.adjoint() : x.transpose();
  model.assign(a, {term(call.alpha(), x, row), term(kOne, a)});
}

template <Storage storage, Mirror mirror>
void syr2(Model& model, const Case& call) {
  const View x = model.vector(call.n());
  const View y = model.vector(call.n());
  const View a = model.triangle(call.n(), storage, mirror);
  model.assign(
      a, {term(call.alpha(), x, y.adjoint()), term(call.alpha().conjugate(), y, x.adjoint()), term(kOne, a)});
}

}  // namespace

std::vector<Family> level2_families() {
  const unsigned product = kLevel2 | kZeroAlphaSkips | kZeroBetaSkips;
  const unsigned update = kLevel2 | kZeroAlphaSkips;
  const unsigned narrow = product | kExtension | kNoSubnormals;
  // LAPACK defines the complex symmetric routines, and OpenBLAS has kernels for them.
  const unsigned of_lapack = kExtension | kFortranOnly;
  const char* const general = "layout trans m n alpha A lda x incx beta y incy";
  const Storage full = Storage::full;
  const Storage band = Storage::band;
  const Storage packed = Storage::packed;
  const Mirror symmetric = Mirror::symmetric;
  const Mirror hermitian = Mirror::hermitian;
  const char* const full_product = "layout uplo n alpha A lda x incx beta y incy";
  const char* const band_product = "layout uplo n k alpha A lda x incx beta y incy";
  const char* const packed_product = "layout uplo n alpha AP x incx beta y incy";
  const char* const full_triangle = "layout uplo trans diag n A lda x incx";
  const char* const band_triangle = "layout uplo trans diag n k A lda x incx";
  const char* const packed_triangle = "layout uplo trans diag n AP x incx";
  const char* const outer = "layout m n alpha x incx y incy A lda";
  const char* const full_rank2 = "layout uplo n alpha x incx y incy A lda";
  const char* const packed_rank2 = "layout uplo n alpha x incx y incy AP";
  const char* const full_rank1 = "layout uplo n alpha:real x incx A lda";
  const char* const packed_rank1 = "layout uplo n alpha:real x incx AP";
  return {
      {"sgemv dgemv cgemv zgemv", general, product | kMostUsed, gemv},
      {"sbgemv", general, narrow, with_bfloat16_factors<gemv>},
      {"bgemv", general, narrow | kAllBfloat16 | kNoScaling, gemv},
      {"shgemv", general, narrow | kNoScaling, with_half_factors<gemv>},
      {"sgbmv dgbmv cgbmv zgbmv", "layout trans m n kl ku alpha A lda x incx beta y incy", product, gbmv},
      {"ssymv dsymv", full_product, product, symv<full, symmetric>},
      {"ssbmv dsbmv", band_product, product, symv<band, symmetric>},
      {"sspmv dspmv", packed_product, product, symv<packed, symmetric>},
      {"- - csymv zsymv", full_product, product | of_lapack, symv<full, symmetric>},
      {"- - cspmv zspmv", packed_product, product | of_lapack, symv<packed, symmetric>},
      {"- - chemv zhemv", full_product, product, symv<full, hermitian>},
      {"- - chbmv zhbmv", band_product, product, symv<band, hermitian>},
      {"- - chpmv zhpmv", packed_product, product, symv<packed, hermitian>},
      {"strmv dtrmv ctrmv ztrmv", full_triangle, kLevel2, trmv<full>},
      {"stbmv dtbmv ctbmv ztbmv", band_triangle, kLevel2, trmv<band>},
      {"stpmv dtpmv ctpmv ztpmv", packed_triangle, kLevel2, trmv<packed>},
      {"strsv dtrsv ctrsv ztrsv", full_triangle, kLevel2, trsv<full>},
      {"stbsv dtbsv ctbsv ztbsv", band_triangle, kLevel2, trsv<band>},
      {"stpsv dtpsv ctpsv ztpsv", packed_triangle, kLevel2, trsv<packed>},
      {"sger dger cgeru zgeru", outer, kLevel2, ger<'T'>},
      {"- - cgerc zgerc", outer, kLevel2, ger<'C'>},
      {"ssyr dsyr", full_rank1, update, syr<full, symmetric>},
      {"sspr dspr", packed_rank1, update, syr<packed, symmetric>},
      {"- - csyr zsyr", "uplo n alpha x incx A lda", update | of_lapack, syr<full, symmetric>},
      {"- - cspr zspr", "uplo n alpha x incx AP", update | of_lapack, syr<packed, symmetric>},
      {"- - cher zher", full_rank1, update, syr<full, hermitian>},
      {"- - chpr zhpr", packed_rank1, update, syr<packed, hermitian>},
      {"ssyr2 dsyr2", full_rank2, update, syr2<full, symmetric>},
      {"sspr2 dspr2", packed_rank2, update, syr2<packed, symmetric>},
      {"- - cher2 zher2", full_rank2, update, syr2<full, hermitian>},
      {"- - chpr2 zhpr2", packed_rank2, update, syr2<packed, hermitian>},
  };
}

}  // namespace routines
}  // namespace numport
