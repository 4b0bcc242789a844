package unpack

import (
	"errors"
	"io"
	"strings"
	"testing"
)

const (
	text          = "Subject: hi\n"
	dovecotHeader = dovecotMagic + "\x00\x01\x00\x00"
)

var packed = map[string]string{
	"gzip":          "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x0b\x2e\x4d\xca\x4a\x4d\x2e\xb1\x52\xc8\xc8\xe4\x02\x00\x54\x74\x71\x48\x0c\x00\x00\x00",
	"bzip2":         "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x01\x78\x4d\x14\x00\x00\x01\xdb\x80\x00\x10\x40\x00\x00\x10\x08\x00\x1a\x70\x06\x00\x20\x00\x31\x03\x40\xd0\x29\x80\x1e\xa5\xb6\xb1\x85\x1a\x1c\x2e\xe4\x8a\x70\xa1\x20\x02\xf0\x9a\x28",
	"lz4":           "\x04\x22\x4d\x18\x64\x40\xa7\x0c\x00\x00\x80\x53\x75\x62\x6a\x65\x63\x74\x3a\x20\x68\x69\x0a\x00\x00\x00\x00\xb0\xa8\x5b\x41",
	"Dovecot's lz4": dovecotHeader + "\x00\x00\x00\x0a\x90Subject: " + "\x00\x00\x00\x04\x30hi\n",
}

func open(file string) io.Reader {
	return Open([]byte(file[:min(len(file), MagicSize)]), strings.NewReader(file))
}

func TestEachFormatIsRead(t *testing.T) {
	for format, file := range packed {
		if got, err := io.ReadAll(open(file)); err != nil || string(got) != text {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, file := range []string{"", text, "BZh", "BZh is how bzip2 begins", "Dovecot-LZ4: yes\n"} {
		if open(file) != nil {
			t.Errorf("%q was opened", file)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	files := []string{
		dovecotMagic, dovecotMagic + "\xff\xff\xff\xff", dovecotHeader + "\xff\xff\xff\xff",
		dovecotHeader + "\x00\x00\x00\x00", dovecotHeader + "\x00\x00\x00\x01", dovecotHeader + "\x00\x00\x00\x01\xff",
	}
	for _, file := range packed {
		files = append(files, file[:len(file)-2])
	}
	for _, file := range files {
		if _, err := io.ReadAll(open(file)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%q: got %v", file, err)
		}
	}
}
