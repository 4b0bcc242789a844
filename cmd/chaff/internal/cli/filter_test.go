package cli

import (
	"strings"
	"testing"
)

func TestFilterTurnsAPanicIntoAnError(t *testing.T) {
	if err := filterCommand().Action(nil); err == nil || !strings.Contains(err.Error(), "internal error") {
		t.Errorf("the error is %v", err)
	}
}
