package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

func TestPagesAndCompletionsFollowTheHelp(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, exec.Command("go", "build", "-o", dir, "../../cmd/...").Run())
	testkit.Check(t, write(dir, dir))
	for name, want := range map[string]string{
		"man/chaff.1":           ".TP\n\\fBclassify\\fR",
		"man/chaff-train.1":     ".SH NAME\nchaff\\-train \\- learn",
		"man/chaffd.1":          "\\fB\\-\\-milter ADDR\\fR",
		"completion/chaff.bash": "check) flags='--model --help'",
		"completion/_chaff":     "compadd train classify",
		"completion/chaff.fish": "from train' -l spam\n",
	} {
		if got := string(testkit.Must(os.ReadFile(filepath.Join(dir, name)))); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}
