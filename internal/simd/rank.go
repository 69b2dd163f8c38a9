package simd

// MostKeys is the most keys that a Ranking takes.
const MostKeys = 64

// Ranking orders a few keys by comparing all pairs, which needs no branches.
type Ranking struct {
	// Keys are below math.MaxInt32. Ranks has the number of smaller keys for each.
	// Both have room for a register's worth of padding.
	Keys, Ranks [MostKeys + 8]int32
}

// Rank sets the ranks of the first n keys, and returns a bit for each rank that occurs.
func (r *Ranking) Rank(n int) (taken uint64) {
	if keys := r.Keys[:n:MostKeys]; Active == Go {
		return r.inGo(keys)
	}
	return r.inAssembly(n)
}

func (r *Ranking) inGo(keys []int32) (taken uint64) {
	for i, key := range keys {
		rank := int32(0)
		for _, other := range keys {
			if other < key {
				rank++
			}
		}
		r.Ranks[i], taken = rank, taken|1<<rank
	}
	return taken
}
