package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func TestARedisClusterIsNamed(t *testing.T) {
	t.Parallel()
	r := startRedis(t, "cluster-enabled yes", "cluster-port "+freePort())
	for _, database := range []string{"/0", "/1"} {
		h := newHost(t, r.url()+database).start()
		h.fails(errRedis)
		if err := h.now().err; !strings.Contains(err.Error(), "is a Redis Cluster") {
			t.Errorf("with the database %s, the error is %v", database, err)
		}
	}
}

// serveTLS returns the settings for TLS on a free port, under a certificate that
// signs itself, and adds that to roots.
func serveTLS(t *testing.T, template *x509.Certificate, roots *x509.CertPool) (settings, port string) {
	public, private, err := ed25519.GenerateKey(nil)
	testkit.Check(t, err)
	template.NotAfter = time.Now().Add(time.Hour)
	certificate := testkit.Must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	roots.AddCert(testkit.Must(x509.ParseCertificate(certificate)))
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(private))})...)
	file, port := filepath.Join(t.TempDir(), "redis.pem"), freePort()
	testkit.Check(t, os.WriteFile(file, both, 0o600))
	return fmt.Sprintf("tls-port %s\ntls-cert-file %q\ntls-key-file %[2]q\ntls-auth-clients no", port, file), port
}

func TestUnderSentinelEachServerIsCheckedAgainstItsOwnName(t *testing.T) {
	t.Parallel()
	named := x509.Certificate{DNSNames: []string{"localhost"}}
	numbered := x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	for _, c := range []struct {
		master  x509.Certificate
		trusted bool
	}{{numbered, true}, {named, false}} {
		roots := x509.NewCertPool()
		masterTLS, masterPort := serveTLS(t, &c.master, roots)
		sentinelTLS, sentinelPort := serveTLS(t, &named, roots)
		master := startRedis(t, masterTLS)
		sentinel := launchRedis(t, []string{"--sentinel"}, []string{sentinelTLS, "sentinel monitor mail 127.0.0.1 " + masterPort + " 1"})

		db := testkit.Must(connect("rediss://:" + sentinel.password + "@localhost:" + sentinelPort + "?master_name=mail&password=" + master.password))
		db.client.Options().TLSConfig.RootCAs = roots
		_, err := db.look(t.Context(), position{})
		if _, misnamed := errors.AsType[x509.HostnameError](err); c.trusted && err != nil || !c.trusted && !misnamed {
			t.Errorf("a master at 127.0.0.1 with a certificate for %v%v gave %v", c.master.DNSNames, c.master.IPAddresses, err)
		}
		testkit.Check(t, db.client.Close())
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	settings, port := serveTLS(t, new(x509.Certificate), x509.NewCertPool())
	r := startRedis(t, settings)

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
