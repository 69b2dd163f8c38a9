//go:build !amd64 || purego

package bulk

import "github.com/x448/float16"

func widenBlocks([]float32, []float16.Float16) (done int) { return 0 }

func roundBlocks([]float16.Float16, []float32) (done int) { return 0 }

func squareBlocks[R float32 | float64]([]R) (sums [4]float64, done int) { return sums, 0 }

func largestBlocks[R float32 | float64]([]R) (lanes [4]float64, done int) { return lanes, 0 }

func commonRows([]int, Pattern, Pattern) (done int) { return 0 }

func combineBlocks[R float32 | float64](_, _, _ []R, _ *[8]R, _ bool) (done int) { return 0 }

func multiplyBlocks[R float32 | float64](_, _, _ []R, _ bool) (done int) { return 0 }

func dotBlocks[R float32 | float64](_, _ []R, _ bool) (sums [8]float64, done int) { return sums, 0 }
