package cluster

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

func TestAHostJoinsAClusterThatTheFirstReleaseLeft(t *testing.T) {
	t.Parallel()
	const released = "../../../../models/testdata/format1-"
	r := startRedis(t)
	db, at := testkit.Must(connect(r.url())), beginning(randomName())
	defer func() { testkit.Check(t, db.client.Close()) }()
	testkit.Check(t, db.publish(t.Context(), restore, view{}, func(w io.Writer) (position, error) {
		archive := tar.NewWriter(w)
		for _, m := range []member{{usersFolder + "ann.chaff", released + "personal.chaff"}, {sharedName, released + "mail.chaff"}} {
			data := testkit.Must(os.ReadFile(m.path))
			testkit.Check(t, archive.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(data))}))
			testkit.Must(archive.Write(data))
		}
		return at, archive.Close()
	}))
	c := change{user: "", label: classifier.Spam, digest: *digestOf(testkit.Message("spam", 100))}
	c.digest.Version = 1
	entry := append([]byte{1}, c.encode()[1:]...)
	testkit.Must(db.run(t.Context(), appendScript, c.pending(), at.id(), at.tag(), position{origin: at.origin, mark: randomName()}.tag(), c.label, entry))

	h := startHost(t, r)
	h.tell("", classifier.Ham, testkit.Message("ham", 100))
	shared, errShared := mailtest.Open(t, h.model).Info()
	personal, errPersonal := mailtest.Open(t, h.users+"/ann.chaff").Info()
	testkit.Check(t, errors.Join(errShared, errPersonal, open(h.model, (*models.File).Check)))
	if got := fmt.Sprint(shared.Format, shared.Documents, personal.Documents); got != "2 map[ham:16 spam:16] map[spam:12]" {
		t.Errorf("got %s", got)
	}
}
