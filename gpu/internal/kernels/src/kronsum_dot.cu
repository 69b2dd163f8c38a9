// The product of kronsum_apply.cu for a square sum, as a pass whose one sum is x·y.

KERNEL apply_kron_sum_dot(Machine* machine, Complex128* parts, T* y, Scalar alpha, const T* __restrict__ x, Rows<S> left, Sliced<S> even, Rows<S> uneven,
                          Shape shape, i64 result, Program program) {
  Inner<T>::Sum inner = {};
  auto write = [&](u64 at, T sum) {
    y[at] = sum = scale(alpha, sum);
    inner = add_inner(inner, x[at], sum);
  };
  favour_narrow([&] { apply_tiles(x, left, even, uneven, shape, write); }, left.ptr);
  end_product(machine, parts, inner, result, program);
}
