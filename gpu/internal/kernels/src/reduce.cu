// Sums over vectors of type S, in double precision. Each part is summed in a
// fixed order, and the host adds the parts.

// parts[p] is part of the sum of conj(factor·x)·(factor·y).
KERNEL dot(Complex128* parts, i64 count, const S* x, const S* y, i64 n, double factor) {
  FOR_EACH_BLOCK(p, count) {
    Complex128 sum = {};
#pragma unroll 4
    for (i64 i = p * BLOCK + threadIdx.x; i < n; i += count * BLOCK) {
      Complex128 u = factor * cast<Complex128>(x[i]), v = factor * cast<Complex128>(y[i]);
      if (sizeof(S) == 2 * sizeof(typename Number<S>::Real)) sum = sum + Complex128{u.re, -u.im} * v;
      else sum.re += u.re * v.re;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) parts[p] = sum;
  }
}
