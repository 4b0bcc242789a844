package tokenize

import (
	"testing"
)

const shop = "From: The Shop <news@mail.shop.example>\nMessage-ID: <1@shop.example>\n"

func TestTraits(t *testing.T) {
	wantFeatures(t, mailSettings, shop+html+"Your shop: <a href=https://www.shop.example/a>go</a>",
		"sender's site: shop.example", "message ID of the sender's site: yes", "text names the sender's site: yes",
		"links to the sender's site: most", "sender's name is like the site: yes")
	wantFeatures(t, mailSettings, "From: \"a@bank.example\" <x@mail.other.co.uk>\nMessage-ID: <1@host>\n"+html+
		"Your bank: <a href=https://bank.example/>go</a><p hidden><a href=https://other.co.uk/>other</a>",
		"sender's site: other.co.uk", "message ID of the sender's site: no", "text names the sender's site: no",
		"links to the sender's site: none", "sender's name is like the site: no")
}

func TestAForgedSenderEarnsNothing(t *testing.T) {
	const results = "Authentication-Results: mx.example.org; spf=pass;\n "
	wantFeatures(t, mailSettings, shop+"\ntext", "from: shop")
	for _, failure := range []string{"dmarc=fail header.from=shop.example", "DMARC = Fail (p=none)"} {
		wantFeatures(t, mailSettings, results+failure+"\n"+shop+"\ntext", "not from: shop", "not sender's site: shop.example")
	}
	wantSame(t, mailSettings, results+"dmarc=pass\n"+shop+"\ntext", shop+"\ntext")
}

func TestTheMilterReadsWhatIsDelivered(t *testing.T) {
	const (
		earlier = "Received: from pc by relay.example; Tue, 3 Mar 2026 10:00:00 +0000\n"
		own     = "Received: from relay.example ([192.0.2.1]) by mx.example.org (Postfix) with ESMTPS id 4F2; Tue, 3 Mar 2026 10:00:01 +0000\n"
	)
	wantSame(t, mailSettings, "Return-Path: <b@shop.example>\nX-Original-To: me@example.org\nDelivered-To: me@example.org\n"+own+earlier+shop+"\ntext",
		earlier+shop+"\ntext")
}
