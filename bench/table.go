package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// table prints results as Markdown, each as soon as it is known.
type table struct {
	out    io.Writer
	vendor bool // whether there is a column for the vendor's routines
}

func (t table) header(m machine) {
	fmt.Fprintf(t.out, "- Device: %s; copy bandwidth %s\n", m.Device, rate(m.CopyRate))
	fmt.Fprintf(t.out, "- Host: %s; %d threads\n", m.Host, m.Threads)
	fmt.Fprintf(t.out, "- Spargo: %s, %s\n", m.Spargo, m.Type)
	fmt.Fprintf(t.out, "- Peers: %s\n\n", m.Peers)
	t.line("row", "ours", "vendor", "peer", "peer's time", "ratio", "floor", "share", "target", "notes")
	t.line("---", "--:", "--:", "---", "--:", "--:", "--:", "--:", "---", "---")
}

func (t table) row(r *result) {
	var notes []string
	if r.Rate > 0 {
		notes = append(notes, rate(r.Rate))
	}
	if r.Ours.SetUpSeconds > 0 {
		notes = append(notes, r.setUpVerdict())
	}
	for _, m := range append([]measurement{r.Ours, r.Vendor}, r.Peers...) {
		if m.Error != "" {
			notes = append(notes, m.Name+": "+brief(m.Error))
		} else if m.Reached != (convergence{}) && (m.Name == r.Ours.Name || m.Name == r.Best.Name) {
			notes = append(notes, m.Name+": "+m.Reached.String())
		} else if m.Name == bowman && r.Best.Name != bowman {
			notes = append(notes, m.Name+": "+duration(m.Seconds))
		}
	}
	t.line(r.Job+"/"+r.Workload, duration(r.Ours.Seconds), duration(r.Vendor.Seconds), r.Best.Name, duration(r.Best.Seconds),
		figure(r.Ratio, "×"), duration(r.Floor), percent(r.Share), r.verdict(), strings.Join(notes, "; "))
}

func (t table) line(name, ours, vendor string, rest ...string) {
	cells := []string{name, ours}
	if t.vendor {
		cells = append(cells, vendor)
	}
	fmt.Fprintf(t.out, "| %s |\n", strings.Join(append(cells, rest...), " | "))
}

// means prints the geometric mean of each job's ratios.
func (t table) means(results []*result) {
	var order []string
	byJob := map[string][]*result{}
	for _, r := range results {
		if r.Ratio > 0 {
			byJob[r.Job] = append(byJob[r.Job], r)
			if !slices.Contains(order, r.Job) {
				order = append(order, r.Job)
			}
		}
	}
	order = slices.DeleteFunc(order, func(job string) bool { return len(byJob[job]) < 2 })
	if len(order) > 0 {
		fmt.Fprint(t.out, "\n| job | rows | geometric mean of ratios | target |\n| --- | --: | --: | --- |\n")
	}
	for _, job := range order {
		rows, mean, verdict := byJob[job], 1.0, ""
		for _, r := range rows {
			mean *= math.Pow(r.Ratio, 1/float64(len(rows)))
		}
		goal := rows[0].Target
		if goal.Mean && !slices.ContainsFunc(rows, func(r *result) bool { return r.Target != goal || r.failed() }) {
			verdict = fmt.Sprintf("%g×%s", goal.Ratio, metOrMissed(mean >= goal.Ratio))
		}
		fmt.Fprintf(t.out, "| %s | %d | %s | %s |\n", job, len(rows), figure(mean, "×"), verdict)
	}
}

// brief fits an error into a cell. The JSON output has all of it.
func brief(text string) string {
	const most = 160
	line := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, "|", "/")), " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

// figure gives v to three digits or to a whole number. Zero means not measured.
func figure(v float64, unit string) string {
	switch {
	case v == 0:
		return ""
	case v >= 100:
		return fmt.Sprintf("%.0f%s", v, unit)
	}
	return fmt.Sprintf("%.3g%s", v, unit)
}

func duration(seconds float64) string {
	if seconds < 1e-4 {
		return figure(seconds*1e6, " µs")
	}
	return figure(seconds*1e3, " ms")
}

func percent(share float64) string       { return figure(100*share, "%") }
func rate(bytesPerSecond float64) string { return figure(bytesPerSecond/1e9, " GB/s") }
