//go:build !linux

package par

func giveWay() {}
