//go:build unix

// Package imaptest starts real IMAP servers on loopback, and acts on their accounts as
// a mail program would. It is for tests and benchmarks, and panics at any error.
package imaptest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

// Password is that of every user.
const Password = "sécret-for-tests"

// A Server is a running server, on which any user has an account.
type Server struct {
	Dir           string // holds its files, among them "log"
	Port, TLSPort int
	process       *exec.Cmd
	users         atomic.Int64
}

func check(err error) { testkit.Must(0, err) }

func freePort() int {
	l := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { check(l.Close()) }()
	return l.Addr().(*net.TCPAddr).Port
}

// newServer makes a folder that belongs to the account which the server will run as.
func newServer() (*Server, *user.User) {
	s := &Server{Dir: testkit.Must(os.MkdirTemp("", "imap-")), Port: freePort(), TLSPort: freePort()}
	owner := testkit.Must(user.Current())
	if os.Geteuid() == 0 { // which no server keeps mail as
		owner = testkit.Must(user.Lookup("nobody"))
	}
	check(os.Chown(s.Dir, number(owner.Uid), number(owner.Gid)))
	check(os.Chmod(s.Dir, 0o755))
	return s, owner
}

func number(digits string) int { return testkit.Must(strconv.Atoi(digits)) }

// Write writes a file in the server's folder, with DIR in its text replaced by that.
func (s *Server) Write(name, text string) string {
	path := filepath.Join(s.Dir, name)
	check(os.WriteFile(path, []byte(strings.ReplaceAll(text, "DIR", s.Dir)), 0o644))
	return path
}

// start runs the server as owner, and waits until it listens.
func (s *Server) start(owner *user.User, cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(number(owner.Uid)), Gid: uint32(number(owner.Gid))}
	}
	output := testkit.Must(os.Create(filepath.Join(s.Dir, "output")))
	cmd.Stdout, cmd.Stderr, cmd.Dir, s.process = output, output, s.Dir, cmd
	check(cmd.Start())
	check(output.Close())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", s.Address()); err == nil {
			check(conn.Close())
			return
		}
		if time.Now().After(deadline) {
			panic(fmt.Sprintf("%s did not start: %s", cmd, testkit.Must(os.ReadFile(output.Name()))))
		}
	}
}

// Address returns where the server listens without TLS.
func (s *Server) Address() string { return fmt.Sprint("127.0.0.1:", s.Port) }

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
	_ = s.process.Wait()    // it was killed
	_ = os.RemoveAll(s.Dir) // a dying child may yet write there
}

const dovecotConfig = `
base_dir = DIR/run
state_dir = DIR/state
log_path = DIR/log
default_internal_user = %[1]s
default_internal_group = %[2]s
default_login_user = %[1]s
first_valid_uid = 1
protocols = imap
listen = 127.0.0.1
ssl = no
mail_location = maildir:DIR/mail/%%n
mail_uid = %[1]s
mail_gid = %[2]s
mail_fsync = never
mail_max_userip_connections = 100
auth_failure_delay = 0
passdb {
  driver = static
  args = nodelay=y password=%[5]s
}
userdb {
  driver = static
  args = home=DIR/mail/%%n
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = %[3]d
  }
  inet_listener imaps {
    port = %[4]d
  }
}
namespace inbox {
  inbox = yes
  separator = /
}
`

// Dovecot starts that server, with some more configuration.
func Dovecot(more string) *Server {
	s, owner := newServer()
	group := testkit.Must(user.LookupGroupId(owner.Gid))
	config := s.Write("dovecot.conf", fmt.Sprintf(dovecotConfig, owner.Username, group.Name, s.Port, s.TLSPort, Password)+more)
	s.start(owner, exec.Command("dovecot", "-F", "-c", config))
	return s
}

const cyrusConfig = `
configdirectory: DIR/config
proc_path: DIR/config/proc
mboxname_lockpath: DIR/config/lock
defaultpartition: default
partition-default: DIR/mail
sievedir: DIR/config
allowplaintext: yes
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN
autocreate_quota: 1000000
unixhierarchysep: yes
munge8bit: no
`

// Cyrus starts that server from the folder that has its programs and libraries,
// with some more configuration.
func Cyrus(root, more string) *Server {
	s, owner := newServer()
	check(os.CopyFS(filepath.Join(s.Dir, "bin"), os.DirFS(root))) // since the owner may not reach that folder
	for _, folder := range []string{"config", "config/proc", "config/db", "config/socket", "config/lock", "mail"} {
		check(os.Mkdir(filepath.Join(s.Dir, folder), 0o755))
		check(os.Chown(filepath.Join(s.Dir, folder), number(owner.Uid), number(owner.Gid)))
	}
	config := s.Write("imapd.conf", cyrusConfig+more+"cyrus_user: "+owner.Username+"\n")
	services := s.Write("cyrus.conf", fmt.Sprintf(`
START {
  recover cmd="DIR/bin/ctl_cyrusdb -C DIR/imapd.conf -r"
}
SERVICES {
  imap cmd="DIR/bin/imapd -C DIR/imapd.conf" listen="%s" proto="tcp4"
}
`, s.Address()))
	cmd := exec.Command(filepath.Join(s.Dir, "bin/master"), "-C", config, "-M", services, "-p", filepath.Join(s.Dir, "pid"))
	cmd.Env = []string{"LD_LIBRARY_PATH=" + filepath.Join(s.Dir, "bin")}
	s.start(owner, cmd)
	return s
}
