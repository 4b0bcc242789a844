// Package integration proves docs/recipes.md against Debian 12's mail programs,
// and against Debian 13's Dovecot. It also trains on profiles that Thunderbird
// wrote. It has only tests.
//
// Each test follows the page to the letter, on a host of its own: a copy-on-write
// view of this machine's files, kept in memory under a temporary folder, with its
// own processes and no network but loopback. So the programs have Debian's
// configuration, paths, accounts and ports, and nothing outlives the test.
//
// That takes root and Linux namespaces. Tests skip without them, or where a
// program is absent; with CHAFF_INTEGRATION=required they fail instead. The
// script .ci/mail-programs installs the programs, and prints the value for
// CHAFF_EXIM.
//
// The tests of docs/clients.md and docs/switching.md need no host and no root. They
// run in a temporary home folder, and press keys in the mail readers through tmux.
package integration
