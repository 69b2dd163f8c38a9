// Packs a CSR matrix of type S into slices, a lane for each row.

// Packed is the entries of a row that go into its slice: none, if it is too long or past the last.
struct Packed {
  i64 first, end;
  bool is_long;
  DEVICE Packed(const Rows<S>& m, i64 row, i64 longest_row) : first(m.ptr[least(row, m.rows)]), end(m.ptr[least(row + 1, m.rows)]) {
    if ((is_long = end - first > longest_row)) end = first;
  }
};

union Bits {
  u32 words[(sizeof(S) + 3) / 4];
  S value;
  DEVICE bool operator==(const Bits& other) const {
    bool same = true;
    for (u32 i = 0; i < sizeof(words) / 4; i++) same &= words[i] == other.words[i];
    return same;
  }
};

DEVICE Bits bits_of(S v) {
  Bits bits = {};
  bits.value = v;
  return bits;
}

DEVICE u64 mix(u64 hash, u32 word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15ull;
  return hash ^ hash >> 29;
}

// key_of hashes a pair, and is never 0.
DEVICE u64 key_of(int offset, S v) {
  u64 key = mix(1, offset);
  for (u32 word : bits_of(v).words) key = mix(key, word);
  return key | 1;
}

#define PROBES 32

// Calls found(code) along a pair's probes, and returns the first code at which it holds, or PAIRS.
template <class F> DEVICE u32 probe(u64 key, F found) {
  for (u32 code = (u32)(key >> 32) % PAIRS, tries = 0; tries < PROBES; tries++, code = code + 1 == PAIRS ? 0 : code + 1)
    if (found(code)) return code;
  return PAIRS;
}

// code_of returns where a pair is in the table, bit for bit, or PAIRS. The table
// starts as zeros, which are a pair like any other.
DEVICE u32 code_of(const Pairs<S>* pairs, int offset, S v) {
  return probe(key_of(offset, v), [&](u32 code) { return pairs->offset[code] == offset && bits_of(pairs->value[code]) == bits_of(v); });
}

// Fills the table from a sample of the rows. Their places may vary, but no result depends on them.
KERNEL find_pairs(Pairs<S>* pairs, u64* keys, Rows<S> m, i64 samples, i64 longest_row) {
  FOR_EACH(sample, samples) {
    i64 row = samples == m.rows ? sample : mix(mix(1, sample), 1) % m.rows;
    Packed p(m, row, longest_row);
    for (i64 e = p.first; e < p.end; e++) {
      int offset = m.idx[e] - row;
      u64 key = key_of(offset, m.val[e]);
      auto claim = [&](u32 code) {
        u64 held = keys[code] ? keys[code] : atomicCAS(keys + code, (u64)0, key);
        if (held == 0) pairs->offset[code] = offset, pairs->value[code] = m.val[e];
        return held == 0 || held == key;
      };
      if (probe(key, claim) == PAIRS) break;
    }
  }
}

// Chooses each slice's mode and counts its words and values. Without a table,
// all are FAR. totals gets the sum of the widths, the number of long rows, and then
// the row, first entry and length of the first most_long of those.
KERNEL measure_slices(SliceHead* heads, Offsets words, Offsets values, u64* totals, Rows<S> m, const Pairs<S>* pairs, i64 longest_row, i64 most_long) {
  i64 all = 0;
  FOR_EACH_GROUP(row, m.rows, 0) {
    Packed p(m, row, longest_row);
    if (u64 at = p.is_long ? atomicAdd(totals + 1, (u64)1) : most_long; at < most_long)
      totals[2 + 3 * at] = row, totals[3 + 3 * at] = p.first, totals[4 + 3 * at] = m.ptr[row + 1] - p.first;
    int width = group_max((int)(p.end - p.first), SLICE);
    int below = group_max(p.end > p.first ? (int)row - m.idx[p.first] : -0x7fffffff, SLICE);
    int above = group_max(p.end > p.first ? m.idx[p.end - 1] - (int)row : -0x7fffffff, SLICE);
    bool paired = pairs;
    for (i64 e = p.first; paired && e < p.end; e++) paired = code_of(pairs, m.idx[e] - row, m.val[e]) < PAIRS;
    paired = !group_max((int)!paired, SLICE);
    if (row % SLICE || row >= m.rows) continue;
    int mode = paired ? PAIRED : pairs && (i64)above + below < 0xffff ? NEAR : FAR;
    SliceHead head = {0, 0, paired ? 0 : -below, (u32)width << 2 | mode};
    heads[row / SLICE] = head;
    words.set(row / SLICE, head.words()), values.set(row / SLICE, paired ? 0 : width);
    all += width;
  }
  all = block_sum(all);
  if (threadIdx.x == 0) atomicAdd(totals, (u64)all);
}

KERNEL place_slices(SliceHead* heads, i64 count, Offsets words, Offsets values) {
  FOR_EACH(s, count) heads[s].codes = words[s], heads[s].values = values[s];
}

KERNEL write_values(Sliced<S> out, Rows<S> m, i64 longest_row) {
  FOR_EACH(row, (m.rows + SLICE - 1) / SLICE * SLICE) {
    SliceHead head = out.heads[row / SLICE];
    Packed p(m, row, longest_row);
    S* val = out.val + (u64)head.values * SLICE + row % SLICE;
#pragma unroll 4
    for (int j = 0; j < head.width() && head.mode() != PAIRED; j++) val[j * SLICE] = j < p.end - p.first ? m.val[p.first + j] : S();
  }
}

// Writes the codes, and hashes each slice's to a bucket, which the last such slice owns.
KERNEL write_codes(Sliced<S> out, Rows<S> m, i64 longest_row, u32* buckets, int* owners, i64 bucket_count) {
  FOR_EACH_GROUP(row, m.rows, 0) {
    SliceHead head = row - row % SLICE < m.rows ? out.heads[row / SLICE] : SliceHead{};
    Packed p(m, row, longest_row);
    i64 e = p.first, end = p.end;
    u64 hash = mix(row % SLICE, head.shape);
    for (int w = 0, bits = 8 << head.mode(); w < head.words(); w++) {
      u32 word = 0;
      for (int at = 0; at < 32; at += bits, e++) {
        u32 offset = e < end ? m.idx[e] - row : 0;
        word |= (e >= end ? ~0u >> (32 - bits) : head.mode() == PAIRED ? code_of(out.pairs, offset, m.val[e]) : offset - head.base) << at;
      }
      out.codes[((u64)head.codes + w) * SLICE + row % SLICE] = word;
      hash = mix(hash, word);
    }
    u32 bucket = group_sum((u32)hash, SLICE) % (u32)bucket_count;
    if (row % SLICE || row >= m.rows) continue;
    buckets[row / SLICE] = bucket;
    if (owners[bucket] < row / SLICE) atomicMax(owners + bucket, (int)(row / SLICE));
  }
}

// Points each slice at the codes of its bucket's owner, if those are the same.
KERNEL share_codes(Sliced<S> m, const u32* buckets, const int* owners) {
  FOR_EACH_GROUP(row, m.rows, 0) {
    SliceHead mine = {}, other = {};
    if (row - row % SLICE < m.rows) mine = m.heads[row / SLICE], other = m.heads[owners[buckets[row / SLICE]]];
    bool differs = mine.shape != other.shape || mine.codes == other.codes;
    for (u64 w = 0; !differs && w < mine.words(); w++)
      differs = m.codes[(mine.codes + w) * SLICE + row % SLICE] != m.codes[(other.codes + w) * SLICE + row % SLICE];
    if (!group_max((int)differs, SLICE) && row % SLICE == 0) m.heads[row / SLICE].codes = other.codes;
  }
}
