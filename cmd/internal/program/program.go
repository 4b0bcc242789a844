// Package program holds what the command and the server do alike: give the version,
// find the model, join JSON objects, and report a panic.
package program

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// Version describes this build.
func Version() string {
	version := release
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	return version + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}

// ModelPath returns the model that a flag names, else the one in CHAFF_MODEL,
// else the default one in the user's data folder, which alone is not named.
func ModelPath(flag string) (path string, named bool, err error) {
	if flag != "" {
		return flag, true, nil
	}
	if path := os.Getenv("CHAFF_MODEL"); path != "" {
		return path, true, nil
	}
	dir, err := dataFolder()
	if err != nil {
		return "", false, errors.New("there is no home folder to keep the model in: name one with --model or CHAFF_MODEL")
	}
	return filepath.Join(dir, "chaff", "model.chaff"), false, nil
}

func dataFolder() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir() // where those systems keep data too
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Recover, when deferred, turns a panic into an error, so that a fault costs
// a server one request, and makes a filter defer its message and not bounce it.
func Recover(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("internal error, please report it: %v", fault)
	}
}
