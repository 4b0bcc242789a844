//go:build linux

package integration

// What follows leaves each server as an administrator finds it on Debian, but
// with a log file, on loopback, and unable to relay.

var dovecotPrograms = []string{"dovecot", "sievec", "spamc", "/usr/lib/dovecot/imap", "/usr/lib/dovecot/lmtp"}

// startPostfix lets users log in, by asking Dovecot.
func (h host) startPostfix() {
	h.write(root, "/etc/dovecot/conf.d/11-postfix.conf", `
service auth {
  unix_listener /var/spool/postfix/private/auth {
    user = postfix
  }
}
`)
	h.sh(root, `
cp /usr/share/postfix/main.cf.debian /etc/postfix/main.cf
cp /usr/share/postfix/master.cf.dist /etc/postfix/master.cf
postconf myhostname=mail.example.org mydestination=example.org inet_interfaces=loopback-only inet_protocols=ipv4 \
	default_transport=error relay_transport=error smtpd_peername_lookup=no alias_maps= alias_database= \
	maillog_file=/var/log/postfix in_flow_delay=0 recipient_delimiter=+ \
	smtpd_sasl_type=dovecot smtpd_sasl_path=private/auth smtpd_sasl_auth_enable=yes
mkdir /var/spool/postfix
chown postfix /var/lib/postfix
systemctl start postfix`)
}

// dovecotVersion returns "2.3" or "2.4".
func (h host) dovecotVersion() string { return h.sh(root, "dovecot --version")[:len("2.3")] }

func (h host) startDovecot() {
	maildir := map[string]string{
		"2.3": "mail_location = maildir:~/Maildir\n",
		"2.4": "mail_driver = maildir\nmail_path = ~/Maildir\nmail_inbox_path = ~/Maildir\n",
	}
	h.sh(root, `cd /usr/share/dovecot; cp -r dovecot.conf conf.d /etc/dovecot; : >/etc/dovecot/conf.d/10-ssl.conf`)
	h.write(root, "/etc/dovecot/local.conf", `
listen = 127.0.0.1
ssl = no
log_path = /var/log/dovecot
`+maildir[h.dovecotVersion()])
	h.sh(root, "systemctl restart dovecot")
}

// startExim installs the unpacked packages. Mail goes to each user's Maildir.
func (h host) startExim() {
	h.write(root, "/etc/exim4/update-exim4.conf.conf", `
dc_eximconfig_configtype=local
dc_other_hostnames=example.org
dc_local_interfaces=127.0.0.1
dc_minimaldns=true
dc_use_split_config=false
dc_localdelivery=maildir_home
CFILEMODE=644
`)
	h.sh(root, `
cp -r /opt/exim/etc/exim4 /opt/exim/etc/email-addresses /etc
cp /opt/exim/usr/sbin/exim4 /opt/exim/usr/sbin/update-exim4.conf /usr/sbin
chmod u+s /usr/sbin/exim4
echo example.org >/etc/mailname
: >/etc/aliases
sed -i '1i tls_advertise_hosts =' /etc/exim4/exim4.conf.template
id Debian-exim || useradd --system --user-group Debian-exim
install -d -o Debian-exim -g Debian-exim /var/spool/exim4 /var/log/exim4 /run/exim4
mkdir -p /var/lib/exim4
update-exim4.conf
systemctl restart exim4`)
}
