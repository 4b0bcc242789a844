//go:build !linux

package machine

func adviseLarge([]byte) {}
