// Package program holds what the command and the server present alike: the
// version, where the model is, and the JSON forms of results.
package program

import (
	"errors"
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
