package markup

import (
	"context"
	"fmt"
	"image"
	imagecolor "image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

// Each page is drawn twice, with the probe and with its letters in another
// order, in frames of this size. The word is shown if the pictures differ.
const (
	frameWidth, frameHeight = 300, 120
	pagesPerRow             = 8
	leastLuma, leastPixels  = 24, 20 // of a difference that can be seen
)

func TestAgreesWithChromium(t *testing.T) {
	var all []string
	var fates []fate
	eachPage(func(page string, f fate) { all, fates = append(all, page), append(fates, f) })
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		all = append(all, soup(random))
	}
	var r Reader
	for i, drawn := range drawnByChromium(t, all) {
		if i < len(fates) && drawn != (fates[i] <= shown) {
			t.Errorf("%s: the table is wrong; drawn is %v", all[i], drawn)
		}
		isSure, isDoubtful := findProbe(&r, all[i])
		if drawn && !isSure && !isDoubtful {
			t.Errorf("%s: shown text is dropped", all[i])
		}
		if !drawn && isSure {
			t.Errorf("%s: hidden text is sure", all[i])
		}
	}
}

// soup returns tags in no order, and then the probe.
func soup(random *rand.Rand) string {
	names := strings.Fields("p div span b a font table tr td li ul h1 form center caption tbody dd select object template nobr")
	looks := []string{"", "", " hidden", ` style="color:white"`, ` style="color:black"`, ` style="background:black"`}
	var page strings.Builder
	page.WriteString([]string{"", "<!doctype html>"}[random.IntN(2)])
	page.WriteString("<style>*{margin:0;padding:0}</style>")
	var used []string
	for range 2 + random.IntN(7) {
		if len(used) > 0 && random.IntN(3) == 0 {
			fmt.Fprintf(&page, "</%s>", used[random.IntN(len(used))])
			continue
		}
		used = append(used, names[random.IntN(1+random.IntN(len(names)))])
		fmt.Fprintf(&page, "<%s%s>", used[len(used)-1], looks[random.IntN(len(looks))])
	}
	return page.String() + "@@"
}

func drawnByChromium(t *testing.T, pages []string) (drawn []bool) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CHAFF_INTEGRATION") == "required" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	corner := func(i int) image.Point { return image.Pt(i%pagesPerRow*2*frameWidth, i/pagesPerRow*frameHeight) }
	var index strings.Builder
	for i, page := range pages {
		for j, word := range []string{probe, "tabmow"} {
			name := fmt.Sprintf("%d-%d.html", i, j)
			testkit.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(withWord(page, word)), 0o600))
			fmt.Fprintf(&index, `<iframe src=%s width=%d height=%d style="position:absolute;border:0;left:%dpx;top:%dpx"></iframe>`,
				name, frameWidth, frameHeight, corner(i).X+j*frameWidth, corner(i).Y)
		}
	}
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(index.String()), 0o600))

	args := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --hide-scrollbars --screenshot=pages.png`),
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"),
		fmt.Sprintf("--window-size=%d,%d", 2*pagesPerRow*frameWidth, corner(len(pages)).Y+3*frameHeight))
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, chromium, append(args, "file://"+filepath.Join(dir, "index.html"))...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("chromium: %v\n%s", err, output)
	}
	file := testkit.Must(os.Open(filepath.Join(dir, "pages.png")))
	picture := testkit.Must(png.Decode(file))
	testkit.Check(t, file.Close())
	for i := range pages {
		drawn = append(drawn, framesDiffer(picture, corner(i)))
	}
	return drawn
}

// framesDiffer compares the frame at a corner with the one to its right.
func framesDiffer(picture image.Image, corner image.Point) bool {
	luma := func(x, y int) int { return int(imagecolor.GrayModel.Convert(picture.At(x, y)).(imagecolor.Gray).Y) }
	pixels := 0
	for y := corner.Y; y < corner.Y+frameHeight && pixels < leastPixels; y++ {
		for x := corner.X; x < corner.X+frameWidth; x++ {
			if d := luma(x, y) - luma(x+frameWidth, y); max(d, -d) >= leastLuma {
				pixels++
			}
		}
	}
	return pixels >= leastPixels
}
