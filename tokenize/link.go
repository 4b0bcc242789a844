package tokenize

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
)

const (
	maxLink     = 100  // bytes that are read of a link's target
	maxWrapped  = 2048 // bytes that are read of a wrapper, to find the target
	minWrapped  = 32   // bytes; no wrapped link is so short
	maxWrappers = 4    // around one target
)

// targets returns the sites of the sure links or of the doubtful ones, a line
// each. They are valid until the next call.
func (t *Tokenizer) targets(links []markup.Link, doubtful bool) []byte {
	t.links = t.links[:0]
	for _, link := range links {
		if link.Doubtful != doubtful {
			continue
		}
		target := link.Target
		if mail.HasPrefixFold(target, "data:") {
			target, _, _ = bytes.Cut(target, []byte(","))
		}
		start := len(t.links)
		t.links = t.html.AppendText(t.links, target[:min(len(target), maxLink)])
		url := t.links[start:]
		if wrapperOf(url) != notWrapped {
			t.value = t.html.AppendText(t.value[:0], target[:min(len(target), maxWrapped)])
			url = t.unwrapLink(t.value)
			url = url[:min(len(url), maxLink)]
		}
		t.links = append(append(t.links[:start], site(url)...), '\n')
	}
	return t.links
}

func (t *Tokenizer) readLinks(sites []byte, doubtful bool) {
	if doubtful {
		t.scanDoubtful(t.allow(sites, &t.doubtfulLinksLeft, mail.TextTooLarge), 0)
	} else {
		t.scan(t.allow(sites, &t.linksLeft, mail.TextTooLarge), style{})
	}
}

// site returns a URL's host and the first segment of its path, which on a
// shared host names the customer. The rest is mostly tracking codes.
func site(url []byte) []byte {
	_, rest, ok := bytes.Cut(url, []byte("://"))
	if !ok {
		return url
	}
	rest, _, _ = bytes.Cut(rest, []byte("?"))
	host, path, _ := bytes.Cut(rest, []byte("/"))
	if i := bytes.IndexByte(path, '/'); i >= 0 {
		return rest[:len(host)+1+i]
	}
	return rest
}

// A wrapper is a service that the receiving side puts around every link, so
// that its host says nothing of a message. Any other redirector is the sender's
// choice, and stays a feature.
type wrapper uint8

const (
	notWrapped wrapper = iota
	safeLinks
	urlDefense
	google
)

// cutHost returns the host of a web address, and what follows it.
func cutHost(url []byte) (host, rest []byte) {
	switch {
	case mail.HasPrefixFold(url, "https://"):
		url = url[len("https://"):]
	case mail.HasPrefixFold(url, "http://"):
		url = url[len("http://"):]
	default:
		return nil, nil
	}
	for i, c := range url {
		if c == '/' || c == '?' || c == '#' || c == '\\' {
			return url[:i], url[i:]
		}
	}
	return url, nil
}

func wrapperOf(url []byte) wrapper {
	host, rest := cutHost(url)
	var buf [64]byte
	if len(host) > len(buf) || len(rest) < 2 || !bytes.ContainsRune([]byte("?uva"), rune(rest[1])) && rest[0] != '?' {
		return notWrapped
	}
	host = mail.AppendLower(buf[:0], host)
	switch string(host) {
	case "urldefense.com", "urldefense.proofpoint.com", "urldefense.us":
		return urlDefense
	}
	if _, domain, _ := bytes.Cut(host, []byte(".")); string(domain) == "safelinks.protection.outlook.com" ||
		string(domain) == "safelinks.protection.office365.us" {
		return safeLinks
	}
	if domain, ok := bytes.CutPrefix(bytes.TrimPrefix(host, []byte("www.")), []byte("google.")); ok {
		country := bytes.TrimPrefix(bytes.TrimPrefix(domain, []byte("com.")), []byte("co."))
		if string(domain) == "com" || len(country) == 2 {
			return google
		}
	}
	return notWrapped
}

// unwrapLink returns the address that url leads to. It overwrites url.
func (t *Tokenizer) unwrapLink(url []byte) []byte {
	for range maxWrappers {
		t.spare = appendTarget(t.spare[:0], url)
		if len(t.spare) == 0 {
			break
		}
		url = url[:copy(url, t.spare)]
	}
	return url
}

// appendTarget appends what is inside a wrapped link, which is shorter than the
// link. For any other link it appends nothing.
func appendTarget(dst, url []byte) []byte {
	_, rest := cutHost(url)
	under := func(path string) bool { return bytes.HasPrefix(rest, []byte(path)) }
	switch w := wrapperOf(url); {
	case w == safeLinks:
		return mail.AppendUnescaped(dst, queryValue(rest, "url="), '%')
	case w == google && under("/url?"):
		target := queryValue(rest, "q=")
		if !mail.HasPrefixFold(target, "http") {
			target = queryValue(rest, "url=")
		}
		return mail.AppendUnescaped(dst, target, '%')
	case w == google && under("/amp/s/"):
		return append(append(dst, "https://"...), rest[len("/amp/s/"):]...)
	case w == urlDefense && under("/v1/"):
		return mail.AppendUnescaped(dst, queryValue(rest, "u="), '%')
	case w == urlDefense && under("/v2/"): // "_" stands for "/", and "-" for "%"
		for piece := range bytes.SplitAfterSeq(queryValue(rest, "u="), []byte("_")) {
			piece, slash := bytes.CutSuffix(piece, []byte("_"))
			dst = mail.AppendUnescaped(dst, piece, '-')
			if slash {
				dst = append(dst, '/')
			}
		}
	case w == urlDefense && under("/v3/__"):
		return appendDefended(dst, rest[len("/v3/__"):])
	}
	return dst
}

// appendDefended decodes "target__;characters!…". The characters, in base64, are
// those that have been taken out of the target: one for each "*", and from 2
// up for each "**" and a digit of base64.
func appendDefended(dst, wrapped []byte) []byte {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	target, encoded, _ := bytes.Cut(wrapped, []byte("__;"))
	encoded, _, _ = bytes.Cut(encoded, []byte("!"))
	var buf [192]byte
	n, _ := base64.RawURLEncoding.Decode(buf[:], encoded[:min(len(encoded), len(buf)/3*4)])
	taken := buf[:n]
	for {
		plain, rest, found := bytes.Cut(target, []byte("*"))
		dst = append(dst, plain...)
		if !found {
			return dst
		}
		count := 1
		if len(rest) > 1 && rest[0] == '*' {
			count, rest = strings.IndexByte(digits, rest[1])+2, rest[2:]
		}
		count = min(count, len(taken))
		dst, taken, target = append(dst, taken[:count]...), taken[count:], rest
	}
}

// queryValue returns the value of the first parameter that starts with key.
func queryValue(url []byte, key string) []byte {
	_, query, _ := bytes.Cut(url, []byte("?"))
	for param := range bytes.SplitSeq(query, []byte("&")) {
		if value, ok := bytes.CutPrefix(bytes.TrimPrefix(param, []byte("amp;")), []byte(key)); ok {
			return value
		}
	}
	return nil
}

// wrappedAt returns where a wrapped link starts in a chunk of text, or -1.
func wrappedAt(chunk []byte) int {
	scheme := bytes.Index(chunk, []byte("://"))
	start := bytes.LastIndexAny(chunk[:max(0, scheme)], "hH")
	if start < 0 || wrapperOf(chunk[start:]) == notWrapped {
		return -1
	}
	return start
}

// unwrapChunk puts the target of a wrapped link in a chunk of text in the link's
// place. The chunk then starts so many bytes later, and ends where it did.
func (t *Tokenizer) unwrapChunk(chunk []byte) (saved int) {
	start := wrappedAt(chunk)
	if start < 0 {
		return 0
	}
	end := len(chunk)
	if i := bytes.IndexAny(chunk[start:], `<>"])`); i >= 0 {
		end = start + i
	}
	target := t.unwrapLink(chunk[start:end])
	saved = end - start - len(target)
	copy(chunk[saved:], chunk[:start+len(target)])
	return saved
}
