// What Open asks a device before trusting it.

// Every cell gets its own position, whatever the grid.
KERNEL check_grid(i64* out, i64 n) {
  map_each(out, n, [](i64 i) { return i; });
}

// Halves are widened from either side of a packed pair, and rounded back.
struct alignas(4) HalfPair {
  Half low, high;
};
KERNEL check_half(const HalfPair* in, float* wide, Half* back, i64 pairs) {
  FOR_EACH(i, pairs) {
    HalfPair pair = in[i];
    wide[2 * i] = cast<float>(pair.low);
    wide[2 * i + 1] = cast<float>(pair.high);
    back[2 * i] = cast<Half>(cast<float>(pair.low));
    back[2 * i + 1] = cast<Half>(cast<double>(pair.high));
  }
}

// One argument of each sort comes back as the kernel saw it.
KERNEL check_arguments(double* out, i64 integer, Scalar scalar, Pattern matrix, double real) {
  FOR_EACH(i, 1) {
    double seen[] = {(double)integer, scalar.re, scalar.im, (double)matrix.ptr[1], (double)matrix.rows, (double)matrix.len, real};
    for (int k = 0; k < 7; k++) out[k] = seen[k];
  }
}

// The hardware's wave is as wide as the kernels were told.
KERNEL check_wave(i64* out) {
  i64 total, before = block_scan((i64)threadIdx.x, total);
  i64 voters = count_bits(ballot(true)), sum = group_sum(lane_id());
  if (thread_index() != BLOCK - 1) return;
  out[0] = warpSize, out[1] = voters, out[2] = sum, out[3] = before, out[4] = total;
}
