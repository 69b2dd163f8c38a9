// The arithmetic behind the stand-ins for cuSPARSE and rocSPARSE.
#include <complex>
#include <cstdint>
#include <map>
#include <vector>

namespace standin {

using Z = std::complex<double>;
using Rows = std::vector<std::map<int, Z>>;
enum Elem { S, D, C, ZZ };

inline Z get(Elem e, const void* p, int i = 0) {
  if (e == S) return ((const float*)p)[i];
  if (e == D) return ((const double*)p)[i];
  return e == C ? Z(((const std::complex<float>*)p)[i]) : ((const Z*)p)[i];
}

inline void put(Elem e, void* p, int i, Z z) {
  if (e == S) ((float*)p)[i] = z.real();
  if (e == D) ((double*)p)[i] = z.real();
  if (e == C) ((std::complex<float>*)p)[i] = z;
  if (e == ZZ) ((Z*)p)[i] = z;
}

// read takes a null val for a pattern.
inline Rows read(Elem e, int rows, const int* ptr, const int* idx, const void* val) {
  Rows a(rows);
  for (int i = 0; i < rows; i++)
    for (int p = ptr[i]; p < ptr[i + 1]; p++) a[i][idx[p]] = val ? get(e, val, p) : 0;
  return a;
}

// write fills the arrays that are not null and returns the number of entries.
inline int write(Elem e, const Rows& a, int* ptr, int* idx, void* val) {
  int p = 0;
  for (size_t i = 0; i <= a.size(); i++) {
    if (ptr) ptr[i] = p;
    if (i == a.size()) break;
    for (auto [j, z] : a[i]) {
      if (idx) idx[p] = j;
      if (val) put(e, val, p, z);
      p++;
    }
  }
  return p;
}

inline Rows add(Z alpha, const Rows& a, Z beta, const Rows& b) {
  Rows c(a.size());
  for (size_t i = 0; i < a.size(); i++) {
    for (auto [j, z] : a[i]) c[i][j] += alpha * z;
    for (auto [j, z] : b[i]) c[i][j] += beta * z;
  }
  return c;
}

inline Rows multiply(Z alpha, const Rows& a, const Rows& b) {
  Rows c(a.size());
  for (size_t i = 0; i < a.size(); i++)
    for (auto [k, x] : a[i])
      for (auto [j, y] : b.at(k)) c[i][j] += alpha * x * y;
  return c;
}

inline Rows transpose(const Rows& a, int cols) {
  Rows c(cols);
  for (size_t i = 0; i < a.size(); i++)
    for (auto [j, z] : a[i]) c.at(j)[i] = z;
  return c;
}

// apply sets y = alpha·a·x + beta·y for row-major blocks of k vectors.
inline void apply(Elem e, const void* alpha, const Rows& a, const void* x, const void* beta, void* y, int k) {
  for (size_t i = 0; i < a.size(); i++)
    for (int v = 0; v < k; v++) {
      Z sum = 0, scale = get(e, beta);
      for (auto [j, z] : a[i]) sum += z * get(e, x, j * k + v);
      put(e, y, i * k + v, get(e, alpha) * sum + (scale == 0. ? 0 : scale * get(e, y, i * k + v)));
    }
}

// solve sets x = alpha·a⁻¹·b, reading one triangle of a. x may be b.
inline void solve(Elem e, const void* alpha, const Rows& a, bool lower, const void* b, void* x, int k) {
  for (int n = a.size(), step = 0; step < n; step++)
    for (int i = lower ? step : n - 1 - step, v = 0; v < k; v++) {
      Z sum = get(e, alpha) * get(e, b, i * k + v);
      for (auto [j, z] : a[i])
        if (lower ? j < i : j > i) sum -= z * get(e, x, j * k + v);
      put(e, x, i * k + v, sum / a[i].at(i));
    }
}

}  // namespace standin
