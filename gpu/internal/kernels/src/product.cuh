// What the pattern and the values of a sparse product share.

// Tasks is a list that threads append to. Its order never reaches a result.
struct Task {
  int row, piece;
};
struct Tasks {
  u64* count;
  Task* list;
  DEVICE void add(int row, int pieces) const {
    u64 at = atomicAdd(count, (u64)pieces);
    for (int piece = 0; piece < pieces; piece++) list[at + piece] = {row, piece};
  }
};

// for_each_term has a group of width lanes walk the terms of one row of a·b,
// whose entries in a are [p, end). For each entry in turn it calls
// visit(factor(p), q, count) with the run of b's row that has columns in [lo, hi).
template <class V, class Factor, class Visit>
DEVICE void for_each_term(const Rows<V>& a, i64 p, i64 end, const Rows<V>& b, i64 lo, i64 hi, int width, Factor factor, Visit visit) {
  for (int member = threadIdx.x & (width - 1); ballot(p < end); p += width) {
    i64 first = 0, last = 0;
    decltype(factor(p)) scale = {};
    if (p + member < end) {
      int k = a.idx[p + member];
      first = b.ptr[k], last = b.ptr[k + 1], scale = factor(p + member);
      if (lo > 0) first = b.find(first, last, lo);
      if (hi < b.cols) last = b.find(first, last, hi);
    }
    int count = (int)(last - first);
    Mask turns = ballot(count > 0);
    for (int w = WAVE / 2; w >= width; w /= 2) turns = (turns | turns >> w) & lanes_below(w);
    for (; turns; turns &= turns - 1) {
      int turn = lowest_lane(turns);
      visit(from_lane(scale, turn, width), from_lane(first, turn, width), from_lane(count, turn, width));
    }
  }
}
