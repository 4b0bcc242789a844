//go:build linux

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
)

// This file makes a profile, and has Thunderbird act on it.

const profile = "/home/user/.thunderbird/main"

// thunderbirdSettings make an IMAP account and Local Folders, in one kind of store.
// The host has only loopback, so Thunderbird can reach nothing else.
const thunderbirdSettings = `
user_pref("mail.accountmanager.accounts", "account1,account2");
user_pref("mail.accountmanager.localfoldersserver", "server2");
user_pref("mail.account.account1.server", "server1");
user_pref("mail.account.account1.identities", "id1");
user_pref("mail.account.account2.server", "server2");
user_pref("mail.identity.id1.useremail", "user@example.org");
user_pref("mail.server.server1.type", "imap");
user_pref("mail.server.server1.hostname", "127.0.0.1");
user_pref("mail.server.server1.port", %[2]d);
user_pref("mail.server.server1.userName", "%[3]s");
user_pref("mail.server.server1.storeContractID", "@mozilla.org/msgstore/%[1]s;1");
user_pref("mail.server.server1.using_subscription", false);
user_pref("mail.server.server2.type", "none");
user_pref("mail.server.server2.hostname", "Local Folders");
user_pref("mail.server.server2.userName", "nobody");
user_pref("mail.server.server2.storeContractID", "@mozilla.org/msgstore/%[1]s;1");

// It fetches mail only when it is told to, and takes loopback for a network.
user_pref("mail.server.server1.login_at_startup", false);
user_pref("mail.server.server1.check_new_mail", false);
user_pref("mail.server.server1.use_idle", false);
user_pref("mail.server.server1.autosync_offline_stores", false);
user_pref("network.manage-offline-status", false);
user_pref("offline.autoDetect", false);

user_pref("mail.biff.show_alert", false);
user_pref("mail.shell.checkDefaultClient", false);
user_pref("mailnews.start_page.enabled", false);
user_pref("mailnews.database.global.indexer.enabled", false);
`

func (h host) newProfile(store string, server *imaptest.Server, account imaptest.User) {
	h.write(user, profile+"/user.js", fmt.Sprintf(thunderbirdSettings, store, server.Port, account.Username))
}

// A thunderbird is that program, running on the profile.
type thunderbird struct {
	marionette
	program *exec.Cmd
	account imaptest.User // by which to see what the server has
}

func (h host) startThunderbird(account imaptest.User) thunderbird {
	h.Helper()
	program := exec.Command("setpriv", "--reuid", user, "--regid", user, "--init-groups",
		"thunderbird", "--headless", "--marionette", "--remote-allow-system-access", "--profile", profile)
	program.Env = []string{"HOME=" + home(user), "PATH=/usr/bin", "LANG=C.UTF-8"}
	log := testkit.Must(os.Create("/var/log/thunderbird"))
	program.Stdout, program.Stderr = log, log
	testkit.Check(h.T, program.Start())
	testkit.Check(h.T, log.Close())
	tb := thunderbird{h.dialMarionette(), program, account}
	tb.do("logIn", imaptest.Password)
	return tb
}

// do calls a function of testdata/thunderbird.js.
func (tb thunderbird) do(function string, arguments ...string) {
	tb.Helper()
	functions := testkit.Must(os.ReadFile("integration/testdata/thunderbird.js"))
	tb.run(fmt.Sprintf("%s\nawait %s(...%s);", functions, function, testkit.Must(json.Marshal(arguments))))
}

func (tb thunderbird) move(subject, from, to string) {
	tb.Helper()
	tb.do("move", subject, from, to)
	tb.awaitServer(subject, from, false)
	tb.awaitServer(subject, to, true)
}

// takeOut deletes a message by the function "trash" or "shred".
func (tb thunderbird) takeOut(function, subject, from string) {
	tb.Helper()
	tb.do(function, subject, from)
	tb.awaitServer(subject, from, false)
}

func (tb thunderbird) read(subject, path string) {
	tb.Helper()
	tb.do("read", subject, path)
	tb.awaitFlag(subject, path, imap.FlagSeen)
}

// mark marks a message as "Junk" or "NonJunk", for the "user" or for Thunderbird's filter, "plugin".
func (tb thunderbird) mark(subject, path string, keyword imap.Flag, origin string) {
	tb.Helper()
	tb.do("mark", subject, path, string(keyword), origin)
	tb.awaitFlag(subject, path, keyword)
}

// awaitFlag waits until a message, if it is on the server, has a flag there.
func (tb thunderbird) awaitFlag(subject, path string, flag imap.Flag) {
	tb.Helper()
	folder, onServer := strings.CutPrefix(path, "imap/")
	if !onServer {
		return
	}
	flagged := &imap.SearchCriteria{Header: []imap.SearchCriteriaHeaderField{{Key: "Subject", Value: subject}}, Flag: []imap.Flag{flag}}
	tb.await(fmt.Sprintf("the server to flag %q as %s", subject, flag), func() bool {
		tb.account.Open(folder)
		return len(testkit.Must(tb.account.UIDSearch(flagged, nil).Wait()).AllUIDs()) > 0
	})
}

// awaitServer waits until a folder, if it is on the server, has a message or lacks it.
func (tb thunderbird) awaitServer(subject, path string, has bool) {
	tb.Helper()
	folder, onServer := strings.CutPrefix(path, "imap/")
	if !onServer {
		return
	}
	tb.await(fmt.Sprintf("the server to hear of %q in %s", subject, folder), func() bool {
		return has == slices.ContainsFunc(tb.account.Messages(folder), func(m imaptest.Message) bool {
			return !m.Deleted && bytes.Contains(m.Data, []byte("Subject: "+subject+"\n"))
		})
	})
}

func (tb thunderbird) quit() {
	tb.Helper()
	tb.command("Marionette:Quit", "{}")
	testkit.Check(tb.T, tb.program.Wait())
}
