// y = alpha·a·x + beta·y for a in slices, stored as S.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 4 : 6)

KERNEL sliced_spmv(T* y, Scalar alpha, Sliced<S> a, const T* __restrict__ x, Scalar beta, i64 run) {
  for_each_sliced_row(a, 0, run, [&](u32 row, auto walk) {
    T sum = T();
    walk([&](u32 j) { return x[j]; }, [&](S v, T in) { sum = add_product(sum, v, in); });
    store_once(y + row, scale_add(alpha, sum, beta, y + row));
  });
}
