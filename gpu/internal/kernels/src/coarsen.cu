// Multigrid's set-up: the sizes of rows, their strong entries, and groups of rows.
// A group of 2^shift lanes takes each row.

// walk_row calls visit(e) for this lane's share of a row, which may be past the last.
template <class V, class F> DEVICE void walk_row(const Rows<V>& a, i64 row, i64 shift, F visit) {
  if (row >= a.rows) return;
  for (i64 e = a.ptr[row] + (threadIdx.x & ((1 << shift) - 1)), end = a.ptr[row + 1]; e < end; e += 1 << shift) visit(e);
}

// leads reports whether this lane is the one to write a row's result.
DEVICE bool leads(i64 row, i64 rows, i64 shift) { return row < rows && (threadIdx.x & ((1 << shift) - 1)) == 0; }

// with_size returns the number with v's phase and the given size. Zero counts as positive.
DEVICE T with_size(T v, double size) {
  double length = magnitude(v);
  return length > 0 ? Number<T>::of(real_part(v) / length * size, imag_part(v) / length * size) : Number<T>::of(size, 0);
}

// *unfit_tail becomes the number of rows from the first unfit one to the end.
KERNEL row_sizes(T* sizes, u64* unfit_tail, Rows<T> a, i64 shift) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    double sum = 0;
    T diagonal = T();
    walk_row(a, row, shift, [&](i64 e) {
      sum += magnitude(a.val[e]);
      if (a.idx[e] == row) diagonal = a.val[e];
    });
    sum = group_sum(sum, 1 << shift), diagonal = group_sum(diagonal, 1 << shift);
    if (!leads(row, a.rows, shift)) continue;
    T size = sizes[row] = with_size(diagonal, sum);
    if (magnitude(size) * 0 != 0 || (is_zero(diagonal) && sum != 0)) atomicMax(unfit_tail, (u64)(a.rows - row));
  }
}

KERNEL reciprocals(T* y, const T* x, i64 n, i64 root, double tol, const T* scale) {
  map_each(y, n, [&](i64 i) {
    double size = magnitude(x[i]);
    if (size <= tol * magnitude(scale[i])) return T();
    return root ? Number<T>::of(1 / sqrt(size), 0) : with_size(Number<T>::of(real_part(x[i]), -imag_part(x[i])), 1 / size);
  });
}

// Nodes has the square root of each row's weight, what turns its entries into pulls
// together with the column's root, and the pull that its strong entries exceed.
struct Nodes {
  double *root, *least;
  T* factor;
  DEVICE double pull(const Rows<T>& a, i64 row, i64 e) const { return real_part(a.val[e] * factor[row]) * root[a.idx[e]]; }
};

KERNEL weigh_nodes(Nodes nodes, const T* w, i64 n) {
  FOR_EACH(i, n) nodes.factor[i] = with_size(w[i], -(nodes.root[i] = sqrt(magnitude(w[i]))));
}

KERNEL least_pulls(Nodes nodes, Rows<T> a, double threshold, i64 shift) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    double largest = 0;
    walk_row(a, row, shift, [&](i64 e) {
      if (a.idx[e] != row) largest = most(largest, nodes.pull(a, row, e));
    });
    largest = group_max(largest, 1 << shift);
    if (leads(row, a.rows, shift)) nodes.least[row] = threshold * largest;
  }
}

KERNEL mark_strong(Marks marks, Nodes nodes, Rows<T> a) {
  for_each_entry(a, [&](int row, i64 e, bool valid) {
    marks.record(e, valid && (a.idx[e] == row || nodes.pull(a, row, e) > most(nodes.least[row], nodes.least[a.idx[e]])));
  });
}

// strong has the marked entries of a. Its diagonal takes the others.
KERNEL lump_weak(Rows<T> strong, Rows<T> a, Marks marks, i64 shift) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    T weak = T();
    i64 diagonal = -1;
    walk_row(a, row, shift, [&](i64 e) {
      if (!marks.has(e)) weak = weak + a.val[e];
      if (a.idx[e] == row) diagonal = marks.before(e);
    });
    weak = group_sum(weak, 1 << shift);
    if (diagonal >= 0) strong.val[diagonal] = strong.val[diagonal] + weak;
  }
}

// Roots are found in rounds. An undecided row has a key of its own; it becomes a
// root if that is the largest within reach, and drops out if a root is within reach.
#define DROPPED 0u
#define ROOT (~0u)

// Each step of the hash is one to one on 31 bits.
KERNEL draw_keys(u32* keys, Pattern strong) {
  FOR_EACH(i, strong.rows) {
    u32 h = (u32)i;
    UNROLLED(turn, 3) h = h * 0x2c1b3c6du & 0x7fffffff, h ^= h >> 15;
    keys[i] = strong.ptr[i + 1] - strong.ptr[i] < 2 ? DROPPED : h + 1; // one entry is the diagonal
  }
}

DEVICE u32 largest_near(const u32* keys, const Pattern& strong, i64 row, bool wanted, i64 shift) {
  u32 largest = row < strong.rows ? keys[row] : ROOT;
  if (wanted && largest != ROOT) walk_row(strong, row, shift, [&](i64 e) { largest = most(largest, keys[strong.idx[e]]); });
  return group_max(largest, 1 << shift);
}

KERNEL spread_keys(u32* out, const u32* in, Pattern strong, i64 shift) {
  FOR_EACH_GROUP(row, strong.rows, shift) {
    u32 largest = largest_near(in, strong, row, true, shift);
    if (leads(row, strong.rows, shift)) out[row] = largest;
  }
}

// spread has the keys spread one step short of the reach. *undecided becomes round if any row still is.
KERNEL decide_roots(u32* keys, i64* undecided, i64 round, const u32* spread, Pattern strong, i64 shift) {
  FOR_EACH_GROUP(row, strong.rows, shift) {
    u32 key = row < strong.rows ? keys[row] : DROPPED;
    bool open = key != DROPPED && key != ROOT;
    u32 largest = largest_near(spread, strong, row, open, shift);
    if (!open || !leads(row, strong.rows, shift)) continue;
    if (largest == key) keys[row] = ROOT;
    else if (largest == ROOT) keys[row] = DROPPED;
    else if (*undecided != round) *undecided = round;
  }
}

KERNEL mark_roots(Marks marks, const u32* keys, i64 n) {
  mark_each(marks, n, [&](i64 i) { return keys[i] == ROOT; });
}

// Groups are numbered from 1 while they form, so that 0 means none.
KERNEL number_roots(int* groups, Marks roots, i64 n) {
  FOR_EACH(i, n) groups[i] = roots.has(i) ? (int)roots.before(i) + 1 : 0;
}

// A free row joins the group that has its largest entry.
KERNEL join_groups(int* out, const int* in, Rows<T> a, i64 shift) {
  FOR_EACH_GROUP(row, a.rows, shift) {
    int group = row < a.rows ? in[row] : 0;
    double mine = 0;
    if (group == 0) walk_row(a, row, shift, [&](i64 e) {
      int other = in[a.idx[e]];
      if (other && magnitude(a.val[e]) > mine) mine = magnitude(a.val[e]), group = other;
    });
    double largest = group_max(mine, 1 << shift);
    group = group_max(mine == largest ? group : 0, 1 << shift);
    if (leads(row, a.rows, shift)) out[row] = group;
  }
}

KERNEL mark_grouped(Marks marks, const int* groups, i64 n) {
  mark_each(marks, n, [&](i64 i) { return groups[i] != 0; });
}

KERNEL write_groups(Rows<T> out, const int* groups, Marks grouped) {
  FOR_EACH(i, out.rows + 1) {
    i64 at = grouped.before(i);
    out.ptr.set(i, at);
    if (i < out.rows && groups[i]) out.idx[at] = groups[i] - 1, out.val[at] = Number<T>::of(1, 0);
  }
}
