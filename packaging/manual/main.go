// Command manual writes the manual pages and shell completions. It takes them
// from the programs' own help, so that they cannot fall out of date.
//
//	go run ./packaging/manual BIN OUT
//
// BIN is a folder with chaff and chaffd in it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A topic is a program or subcommand, and its help.
type topic struct {
	words []string // such as chaff, train
	help  string
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: manual BIN OUT")
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(bin, out string) error {
	topics := []topic{{words: []string{"chaff"}}, {words: []string{"chaffd"}}}
	files := map[string]string{}
	for i := 0; i < len(topics); i++ {
		t := &topics[i]
		help, err := exec.Command(filepath.Join(bin, t.words[0]), append(t.words[1:], "--help")...).Output()
		if err != nil {
			return fmt.Errorf("%s --help: %w", strings.Join(t.words, " "), err)
		}
		t.help = string(help)
		files["man/"+strings.Join(t.words, "-")+".1"] = t.roff()
		for _, name := range t.commands() {
			topics = append(topics, topic{words: []string{"chaff", name}})
		}
	}
	files["completion/chaff.bash"], files["completion/_chaff"], files["completion/chaff.fish"] = completions(topics)
	for name, text := range files {
		path := filepath.Join(out, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

var (
	title   = regexp.MustCompile(`^[A-Z ]+:$`)
	entry   = regexp.MustCompile(`^(\S.*?)  +(\S.*)$`)
	flag    = regexp.MustCompile(`(?m)^   (--[a-z-]+)`)
	command = regexp.MustCompile(`(?m)^   ([a-z-]+)  `)
)

// listed returns the names that follow a heading of the help.
func (t topic) listed(heading string, name *regexp.Regexp) (found []string) {
	_, list, _ := strings.Cut(t.help, heading)
	for _, match := range name.FindAllStringSubmatch(list, -1) {
		found = append(found, match[1])
	}
	return found
}

func (t topic) commands() []string { return t.listed("\nCOMMANDS:", command) }

func (t topic) flags() []string { return t.listed("OPTIONS:", flag) }

func (t topic) roff() string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" chaff\n", strings.ToUpper(strings.Join(t.words, "-")))
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "×", `\(mu`).Replace
	section := ""
	for line := range strings.SplitSeq(strings.Replace(t.help, strings.Join(t.words, " "), strings.Join(t.words, "-"), 1), "\n") {
		text := strings.TrimPrefix(line, "   ")
		switch parts := entry.FindStringSubmatch(text); {
		case title.MatchString(line):
			section = strings.NewReplacer("USAGE", "SYNOPSIS", "GLOBAL ", "", ":", "").Replace(line)
			fmt.Fprintf(&b, ".SH %s\n", section)
		case strings.TrimSpace(text) == "":
			if section == "DESCRIPTION" {
				b.WriteString(".PP\n")
			}
		case parts != nil && (section == "OPTIONS" || section == "COMMANDS"):
			fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(parts[1]), escape(parts[2]))
		case text[0] == ' ': // an example
			fmt.Fprintf(&b, ".nf\n%s\n.fi\n", escape(text))
		default:
			fmt.Fprintf(&b, "%s\n", escape(text))
		}
	}
	b.WriteString(".SH SEE ALSO\n\\fBchaff\\fR(1), \\fBchaff\\-train\\fR(1), \\fBchaffd\\fR(1), and the pages in the docs folder.\n")
	return b.String()
}

// completions complete subcommands and flags, and leave the rest to the
// shell's own completion of files.
func completions(topics []topic) (bash, zsh, fish string) {
	commands := strings.Join(topics[0].commands(), " ")
	cases := ""
	fish = fmt.Sprintf("complete -c chaff -f -n __fish_use_subcommand -a '%s'\n", commands)
	for _, t := range topics[2:] {
		cases += fmt.Sprintf("\t%s) flags='%s' ;;\n", t.words[1], strings.Join(t.flags(), " "))
		for _, name := range t.flags() {
			fish += fmt.Sprintf("complete -c chaff -n '__fish_seen_subcommand_from %s' -l %s\n", t.words[1], name[2:])
		}
	}
	bash = fmt.Sprintf(`_chaff() {
	local flags word=${COMP_WORDS[COMP_CWORD]}
	case ${COMP_WORDS[1]} in
%s	esac
	if ((COMP_CWORD == 1)); then
		mapfile -t COMPREPLY < <(compgen -W '%s' -- "$word")
	elif [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
	fi
}
complete -o default -F _chaff chaff
`, cases, commands)
	zsh = fmt.Sprintf(`#compdef chaff
local flags
case $words[2] in
%sesac
if ((CURRENT == 2)); then
	compadd %s
elif [[ $PREFIX == -* ]]; then
	compadd -- ${=flags}
else
	_files
fi
`, cases, commands)
	return bash, zsh, fish
}
