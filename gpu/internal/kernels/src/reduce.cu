// Sums over vectors of type S, in double precision. Each part is summed in a
// fixed order, and the host adds the parts.

enum { SUM, DOT, LARGEST };

DEVICE double larger(double a, double b) { return a > b || a != a ? a : b; }

// With u = factor·x and v = factor·y, parts[p] is part of the sum of u or of
// conj(u)·v, or the largest |u| in that part.
KERNEL reduce(Complex128* parts, i64 count, const S* x, const S* y, i64 n, i64 how, double factor) {
  __shared__ double largest[WAVES];
  const bool is_complex = sizeof(S) == 2 * sizeof(Number<S>::Real);
  FOR_EACH_BLOCK(p, count) {
    Complex128 sum = {};
#pragma unroll 4
    for (i64 i = p * BLOCK + threadIdx.x; i < n; i += count * BLOCK) {
      Complex128 u = factor * cast<Complex128>(x[i]), v = factor * cast<Complex128>(y[i]);
      if (how == LARGEST) sum.re = larger(sum.re, is_complex ? magnitude(u) : fabs(u.re));
      else if (is_complex) sum = sum + (how == DOT ? Complex128{u.re, -u.im} * v : u);
      else sum.re += how == DOT ? u.re * v.re : u.re;
    }
    if (how == LARGEST) {
      double most = group_reduce(sum.re, WAVE, [](double a, double b) { return larger(a, b); });
      if (lane_id() == 0) largest[wave_id()] = most;
      __syncthreads();
      for (int w = 0; w < WAVES; w++) sum.re = larger(sum.re, largest[w]);
      __syncthreads();
    } else {
      sum = block_sum(sum);
    }
    if (threadIdx.x == 0) parts[p] = sum;
  }
}
