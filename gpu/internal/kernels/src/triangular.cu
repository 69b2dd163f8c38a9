// The checks before a triangular solve.

// These mirror step.Survey. Each member is the first cell, i·cols + j, of its kind.
struct Side {
  u64 stored, nonzero;
};
struct Survey {
  Side below, above;
  u64 singular;
};
#define NO_CELL (~0ull >> 1)

// note takes in the entries from first to end, which are in row i.
DEVICE void note(Side& side, const Rows<T>& m, i64 i, i64 first, i64 end) {
  for (i64 e = first; e < end && side.nonzero == NO_CELL; e++) {
    u64 cell = i * m.cols + m.idx[e];
    side.stored = least(side.stored, cell);
    if (!is_zero(m.val[e])) side.nonzero = cell;
  }
}

// report lowers *first to the least cell that the wave found.
DEVICE void report(u64* first, u64 cell) {
  cell = group_reduce(cell, WAVE, [](u64 a, u64 b) { return least(a, b); });
  if (lane_id() == 0 && cell != NO_CELL) atomicMin(first, cell);
}

KERNEL survey(Survey* all, Rows<T> m) {
  Survey found = {{NO_CELL, NO_CELL}, {NO_CELL, NO_CELL}, NO_CELL};
  FOR_EACH(i, m.rows) {
    i64 first = m.ptr[i], end = m.ptr[i + 1], e = m.find(first, end, i);
    bool has_pivot = e < end && m.idx[e] == i;
    if (!has_pivot || is_zero(m.val[e])) found.singular = least(found.singular, (u64)(i * m.cols + i));
    note(found.below, m, i, first, e);
    note(found.above, m, i, e + has_pivot, end);
  }
  report(&all->below.stored, found.below.stored);
  report(&all->below.nonzero, found.below.nonzero);
  report(&all->above.stored, found.above.stored);
  report(&all->above.nonzero, found.above.nonzero);
  report(&all->singular, found.singular);
}
