//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"
)

// A userConfig is a configuration of Dovecot that the user runs with no server.
const userConfig = `
mail_location = %s
mail_plugins = zlib %s
base_dir = /home/user/run
stats_writer_socket_path =
ssl = no
log_path = /dev/stderr
plugin {
%s
}
`

const encryption = `
mail_crypt_global_private_key = </home/user/private.pem
mail_crypt_global_public_key = </home/user/public.pem
mail_crypt_save_version = 2`

// fillStore has Dovecot write a store with one read ham, one spam, and one
// message that was sent. The ham fills several blocks of any compression.
func (h host) fillStore(location, plugin, settings string) {
	h.Helper()
	h.write(root, "/etc/dovecot/dovecot.conf", fmt.Sprintf(userConfig, location, plugin, settings))
	h.sh(user, "rm -rf store plain .local; export USER=user; doveadm mailbox create Junk Odesláno")
	for folder, text := range map[string]string{"INBOX": longHam(), "Junk": fixedSpam, "Odesláno": "Subject: my reply\n\nYes.\n"} {
		h.pipe(user, "USER=user doveadm save -m "+folder, text)
	}
	h.sh(user, `USER=user doveadm flags add '\Seen' mailbox INBOX`)
}

const fixedSpam = "From: win@lucky.example\nSubject: You have won\n\nClaim your prize.\n"

func longHam() string {
	var text strings.Builder
	text.WriteString("From: ann@example.org\nSubject: Minutes\n\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "Item %d was agreed.\n", i)
	}
	return text.String()
}

// learnsStore checks that training on a path gives the very messages that
// fillStore saved, under their labels.
func (h host) learnsStore(path string) {
	h.Helper()
	h.sh(user, "chaff train "+path)
	h.holds(ownModel, 1, 1)
	for _, text := range []string{longHam(), fixedSpam} {
		if out := h.pipe(user, "chaff forget", text); out != "Forgot 1 document.\n" {
			h.Errorf("after training on %s, forgetting %.40q said %q", path, text, out)
		}
	}
}

func TestMaildirsThatDovecotCompressed(t *testing.T) {
	onHost(t, []string{"doveadm"}, func(h host) {
		for _, format := range []string{"gz", "bz2", "lz4"} {
			h.fillStore("maildir:~/store", "", "zlib_save = "+format)
			h.sh(user, "if grep -r 'Item 9999 was agreed' store; then exit 1; fi")
			h.learnsStore("store")
		}
	})
}

func TestRefusedStoresAreConvertedAsAdvised(t *testing.T) {
	onHost(t, []string{"doveadm", "openssl"}, func(h host) {
		h.sh(user, "openssl ecparam -name prime256v1 -genkey | openssl pkey -out private.pem; openssl pkey -in private.pem -pubout -out public.pem")
		for _, c := range []struct{ location, plugin, settings, cause string }{
			{"maildir:~/store", "", "zlib_save = zstd", "compressed with zstd"},
			{"maildir:~/store", "mail_crypt", encryption, "encrypted by Dovecot"},
			{"sdbox:~/store", "", "", "dbox store"},
			{"mdbox:~/store", "", "zlib_save = zstd", "dbox store"},
		} {
			h.fillStore(c.location, c.plugin, c.settings)
			_, said, status := h.try(user, "chaff train store", "")
			_, advice, _ := strings.Cut(said, "made with: ")
			if status != 2 || !strings.Contains(said, c.cause) || strings.Count(said, "doveadm") != 1 {
				h.Fatalf("%+v: chaff exited %d and said %q", c, status, said)
			}
			command, _, _ := strings.Cut(advice, "\n")
			// Without a server to look the user up, doveadm takes the name from $USER.
			h.sh(user, "USER=user "+strings.Replace(command, "-u USER ", "", 1))
			h.learnsStore("plain")
		}
	})
}

// mbsyncAccount fetches from Dovecot through a pipe.
const mbsyncAccount = `
IMAPStore %[1]s-far
Tunnel "USER=user /usr/lib/dovecot/imap"

MaildirStore %[1]s-near
Inbox ~/Mail/%[1]s/%[2]s

Channel %[1]s
Far :%[1]s-far:
Near :%[1]s-near:
Patterns *
Create Near
SyncState *
`

func TestAccountsThatMbsyncKeepsUnderOneRoot(t *testing.T) {
	onHost(t, []string{"doveadm", "/usr/lib/dovecot/imap", "mbsync"}, func(h host) {
		h.fillStore("maildir:~/store", "", "")
		h.write(user, "~/.mbsyncrc", fmt.Sprintf(mbsyncAccount, "home", "\nSubFolders Maildir++")+
			fmt.Sprintf(mbsyncAccount, "work", "Inbox\nPath ~/Mail/work/\nSubFolders Verbatim"))
		h.sh(user, "mkdir -p Mail/home Mail/work; mbsync --all")
		h.learnsStore("Mail")
	})
}
