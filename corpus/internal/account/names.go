package account

// The names are in switches, which unlike maps cost nothing at start-up.

// roleByName knows the names that clients and providers give special folders,
// in lower case and with spaces for hyphens.
func roleByName(name string) Role {
	switch name {
	case "inbox", "posteingang", "boîte de réception", "bandeja de entrada", "recibidos", "posta in arrivo",
		"caixa de entrada", "postvak in", "inkorg", "inkorgen", "indbakke", "innboks", "saapuneet",
		"postilaatikko", "odebrane", "doručená pošta", "beérkező levelek", "gelen kutusu", "входящие",
		"вхідні", "收件箱", "收件匣", "受信トレイ", "받은편지함":
		return Inbox
	case "ham", "not spam", "notspam", "non spam", "nonspam", "no spam", "nospam", "not junk", "notjunk",
		"non junk", "nonjunk", "false positive", "false positives", "kein spam":
		return NotJunk
	case "junk", "spam", "junk mail", "junkmail", "junk email", "junk e mail", "bulk", "bulk mail",
		"spam mail", "caughtspam", "probably spam", "spambox", "spamverdacht", "unerwünscht", "indésirables",
		"courrier indésirable", "éléments indésirables", "pourriel", "pourriels", "correo no deseado",
		"no deseado", "correo basura", "posta indesiderata", "indesiderata", "lixo eletrônico",
		"lixo eletrónico", "lixo electrónico", "ongewenst", "ongewenste e mail", "ongewenste mail", "reclame",
		"skräppost", "uønsket", "uønsket mail", "uønsket post", "uønsket e post", "søppelpost", "roskaposti",
		"niechciane", "wiadomości śmieci", "nevyžádaná pošta", "nevyžiadaná pošta", "levélszemét", "gereksiz",
		"gereksiz e posta", "istenmeyen", "önemsiz", "ανεπιθύμητα", "ανεπιθύμητη αλληλογραφία", "спам",
		"нежелательная почта", "небажана пошта", "небажане", "垃圾邮件", "垃圾郵件", "迷惑メール", "스팸", "스팸함", "스팸편지함",
		"정크 메일", "ספאם", "דואר זבל", "الرسائل غير المرغوب فيها", "thư rác", "จดหมายขยะ", "स्पैम":
		return Junk
	case "trash", "bin", "deleted", "deleted items", "deleted messages", "wastebasket", "expunged",
		"papierkorb", "gelöscht", "gelöschte elemente", "gelöschte objekte", "corbeille", "éléments supprimés",
		"papelera", "elementos eliminados", "cestino", "posta eliminata", "lixeira", "lixo", "itens excluídos",
		"itens eliminados", "prullenbak", "prullenmand", "verwijderde items", "papperskorg", "papperskorgen",
		"borttaget", "papirkurv", "slettet post", "slettede elementer", "roskakori", "poistetut", "kosz",
		"elementy usunięte", "koš", "kôš", "odstraněná pošta", "kuka", "törölt elemek", "çöp kutusu",
		"silinmiş öğeler", "coș de gunoi", "κάδος απορριμμάτων", "корзина", "удаленные", "удалённые", "кошик",
		"смітник", "видалені", "已删除", "已删除邮件", "废纸篓", "垃圾桶", "刪除的郵件", "ゴミ箱", "ごみ箱", "削除済みアイテム", "휴지통",
		"지운 편지함", "אשפה", "المهملات", "thùng rác", "sampah", "ถังขยะ":
		return Trash
	case "drafts", "draft", "templates", "postponed", "postponed msgs", "entwürfe", "entwurf", "vorlagen",
		"brouillons", "brouillon", "borradores", "borrador", "bozze", "rascunhos", "concepten", "utkast",
		"kladder", "luonnokset", "robocze", "wersje robocze", "kopie robocze", "koncepty", "piszkozatok",
		"taslaklar", "ciorne", "πρόχειρα", "черновики", "чернетки", "草稿", "草稿箱", "下書き", "임시보관함", "임시 보관함",
		"טיוטות", "المسودات", "thư nháp", "draf":
		return Drafts
	case "sent", "sent mail", "sentmail", "sent items", "sent messages", "outbox", "unsent messages",
		"gesendet", "gesendete elemente", "gesendete objekte", "postausgang", "envoyés", "envoyé",
		"messages envoyés", "éléments envoyés", "boîte d'envoi", "enviados", "enviado", "enviadas",
		"elementos enviados", "bandeja de salida", "inviata", "inviati", "posta inviata", "posta in uscita",
		"itens enviados", "e mails enviados", "verzonden", "verzonden items", "verzonden berichten", "skickat",
		"skickade", "sendt", "sendt post", "sendte elementer", "lähetetyt", "wysłane", "elementy wysłane",
		"odeslané", "odeslaná pošta", "odoslané", "elküldött levelek", "elküldött elemek",
		"gönderilmiş postalar", "gönderilmiş öğeler", "trimise", "απεσταλμένα", "отправленные", "исходящие",
		"надіслані", "відправлені", "вихідні", "已发送", "已发送邮件", "已发邮件", "寄件備份", "送信済み", "送信済みメール", "送信済みアイテム",
		"送信済みトレイ", "보낸편지함", "보낸 편지함", "דואר יוצא", "البريد المرسل", "đã gửi", "terkirim":
		return Sent
	}
	return Ordinary
}

// isUnreadLabel knows Gmail's translations of "Unread", in lower case.
func isUnreadLabel(name string) bool {
	switch name {
	case "unread", "ungelesen", "non lus", "non lu", "no leídos", "no leído", "da leggere", "non letti",
		"não lidas", "não lida", "não lido", "ongelezen", "oläst", "olästa", "ulæst", "ulæste", "ulest",
		"uleste", "lukematon", "lukemattomat", "nieprzeczytane", "nepřečtené", "olvasatlan", "okunmamış",
		"okunmadı", "непрочитанные", "непрочитанное", "непрочитані", "未读", "未讀", "未読", "읽지않음", "읽지 않음":
		return true
	}
	return false
}
