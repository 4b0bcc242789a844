package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"redis://:se%cret@127.0.0.1", "redis://:1/secret@127.0.0.1", "redis://:1?secret@127.0.0.1", "redis://:1#secret@127.0.0.1",
		"redis:secret@127.0.0.1", "secret", "redis://127.0.0.1?master_name=m&secret", "redis://127.0.0.1?master_name=m&route_randomly=true",
	} {
		if _, err := connect(url); !errors.Is(err, errURL) || strings.Contains(err.Error(), "cret") {
			t.Errorf("%s gave %v", url, err)
		}
	}
	r := startRedis(t)
	h := newHost(t, strings.Replace(r.url(), r.password, "secret", 1)).start()
	h.fails(errRedis)
	if log := string(testkit.Must(os.ReadFile(h.log))); !strings.Contains(log, "WRONGPASS") || strings.Contains(log, "secret") {
		t.Errorf("the log is %q", log)
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	testkit.Check(t, err)
	certificate := testkit.Must(x509.CreateCertificate(rand.Reader, new(x509.Certificate), new(x509.Certificate), public, private))
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(private))})...)
	file, port := filepath.Join(t.TempDir(), "redis.pem"), freePort()
	testkit.Check(t, os.WriteFile(file, both, 0o600))
	r := startRedis(t, fmt.Sprintf("tls-port %s\ntls-cert-file %q\ntls-key-file %[2]q\ntls-auth-clients no", port, file))

	url := "rediss://:" + r.password + "@127.0.0.1:" + port
	wary := newHost(t, url).start()
	if wary.fails(errRedis); !strings.Contains(wary.now().err.Error(), "certificate") {
		t.Errorf("an unknown certificate gave %v", wary.now().err)
	}
	converge(alone(t, 0, 5), newHost(t, url+"?skip_verify=true").start().teach(0, 5))
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	master := startRedis(t, "repl-diskless-sync-delay 0")
	standby := startRedis(t, "replicaof 127.0.0.1 "+master.port, "masterauth "+master.password)
	eventually(t, "the standby is ready", func() bool {
		return strings.Contains(standby.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	testkit.Check(t, standby.ConfigSet(t.Context(), "requirepass", master.password).Err())
	sentinel := launchRedis(t, []string{"--sentinel"}, []string{
		"sentinel monitor mail 127.0.0.1 " + master.port + " 1", "sentinel auth-pass mail " + master.password,
		"sentinel down-after-milliseconds mail 2000", "sentinel failover-timeout mail 5000",
	})
	url := sentinel.url() + "?master_name=mail&password=" + master.password
	a, b := newHost(t, url).start().teach(0, 10), newHost(t, url).start()
	converge(a.content(), b)
	eventually(t, "Sentinel knows the standby", func() bool { return strings.Contains(sentinel.output(), "+slave") })
	master.kill()
	converge(alone(t, 0, 20), b.teach(10, 20), a)
}
