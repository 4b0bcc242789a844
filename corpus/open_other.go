//go:build !unix

package corpus

import (
	"errors"
	"os"
)

// openFile opens a file or folder. The size is 0 if it is not known.
func openFile(path string) (f *os.File, size int64, isDir bool, err error) {
	if f, err = os.Open(path); err != nil {
		return nil, 0, false, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, false, errors.Join(err, f.Close())
	}
	return f, info.Size(), info.IsDir(), nil
}
