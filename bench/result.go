package main

import (
	"fmt"

	"github.com/spargo-la/spargo/promote"
)

// target is what a row should reach. The zero target is to be no slower than
// the best peer, within 5% or 10 µs.
type target struct {
	Ratio float64 `json:"ratio,omitempty"`
	// Mean makes Ratio a target for the geometric mean over the job's rows.
	Mean    bool    `json:"mean,omitempty"`
	Share   float64 `json:"share,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	Rate    float64 `json:"bytes_per_second,omitempty"`
	// Alone marks a row that has no peer.
	Alone bool `json:"alone,omitempty"`
	// SetUp is a second target: the most products that preparing may cost.
	SetUp float64 `json:"set_up_products,omitempty"`
}

func faster(ratio float64) target     { return target{Ratio: ratio} }
func meanFaster(ratio float64) target { return target{Ratio: ratio, Mean: true} }
func ofFloor(share float64) target    { return target{Share: share} }
func within(seconds float64) target   { return target{Seconds: seconds, Alone: true} }

// result is one finished row.
type result struct {
	Job      string        `json:"job"`
	Workload string        `json:"workload"`
	Type     string        `json:"type"`
	Target   target        `json:"target"`
	Ours     measurement   `json:"ours"`
	Vendor   measurement   `json:"vendor,omitzero"`
	Peers    []measurement `json:"peers"`
	// What the row cost, with its operands and checks: in all, and for Spargo.
	Wall    float64 `json:"wall_seconds"`
	OurWall float64 `json:"our_wall_seconds"`

	// The rest follows from the above.
	Best      measurement `json:"best,omitzero"`
	Ratio     float64     `json:"ratio,omitempty"`
	Floor     float64     `json:"floor_seconds,omitempty"`
	Share     float64     `json:"share,omitempty"`
	Rate      float64     `json:"bytes_per_second,omitempty"`
	Disagrees bool        `json:"disagrees,omitempty"`

	// series names a row on a shape at all of its sizes, of which this is one.
	series string
	size   int
}

// judge compares the results, picks the best peer that agrees with ours, and
// works out the ratios.
func (r *result) judge(t promote.Type, copyRate float64) {
	compare := func(m *measurement) {
		if r.Ours.Error != "" || m.Error != "" {
			return
		}
		if how := r.Ours.Digest.differs(m.Digest, t); how != "" {
			m.Error = "DISAGREES: " + how
			r.Disagrees = r.Disagrees || m.Name != bowman // which has known faults
		}
	}
	if r.Vendor.Name != "" {
		compare(&r.Vendor)
	}
	for i := range r.Peers {
		compare(&r.Peers[i])
		if p := r.Peers[i]; p.Error == "" && (r.Best.Name == "" || p.Seconds < r.Best.Seconds) {
			r.Best = p
		}
	}
	if r.Ours.Seconds == 0 {
		return
	}
	r.Ratio, r.Rate = r.Best.Seconds/r.Ours.Seconds, float64(r.Ours.carried)/r.Ours.Seconds
	if r.Rate == 0 {
		r.Floor = float64(r.Ours.moved) / copyRate
		r.Share = r.Floor / r.Ours.Seconds
	}
}

// failed reports whether our result is missing or in doubt.
func (r *result) failed() bool { return r.Ours.Error != "" || r.Vendor.Error != "" || r.Disagrees }

// verdict states the target and, if this row decides it, whether it was met.
func (r *result) verdict() string {
	t, ours := r.Target, r.Ours.Seconds
	say := func(goal string, decided, met bool) string {
		if !decided || r.failed() {
			return goal
		}
		return goal + metOrMissed(met)
	}
	switch {
	case t.Mean:
		return fmt.Sprintf("%g× mean", t.Ratio)
	case t.Ratio > 0:
		return say(fmt.Sprintf("%g×", t.Ratio), r.Ratio > 0, r.Ratio >= t.Ratio)
	case t.Share > 0:
		return say(percent(t.Share)+" of floor", true, r.Share >= t.Share)
	case t.Seconds > 0:
		return say(duration(t.Seconds), true, ours <= t.Seconds)
	case t.Rate > 0:
		return say(rate(t.Rate), true, r.Rate >= t.Rate)
	case t.Alone:
		return ""
	}
	return say("no slower", r.Ratio > 0, ours <= max(1.05*r.Best.Seconds, r.Best.Seconds+10e-6))
}

// setUpVerdict gives the cost of preparing, and judges it if it has a limit.
func (r *result) setUpVerdict() string {
	products := r.Ours.SetUpSeconds / r.Ours.Seconds
	text := fmt.Sprintf("set-up %.0f products", products)
	if limit := r.Target.SetUp; limit > 0 {
		text += fmt.Sprintf(", limit %g%s", limit, metOrMissed(products <= limit))
	}
	return text
}

func metOrMissed(met bool) string {
	if met {
		return ": met"
	}
	return ": missed"
}
