// y = alpha·a·x for a square a in slices, as a pass whose one sum is x·y.

#undef BOUNDS
#define BOUNDS BLOCK, (sizeof(T) > 8 ? 4 : 5)

KERNEL sliced_spmv_dot(Machine* machine, Complex128* parts, T* y, Scalar alpha, Sliced<S> a, const T* __restrict__ x, i64 run,
                       i64 result, Program program) {
  Inner<T>::Sum inner = {};
  for_each_sliced_row(a, 0, run, [&](u32 row, auto walk) {
    T sum = T();
    walk([&](u32 j) { return x[j]; }, [&](S v, T in) { sum = add_product(sum, v, in); });
    y[row] = sum = scale(alpha, sum);
    inner = add_inner(inner, x[row], sum);
  });
  end_product(machine, parts, inner, result, program);
}
