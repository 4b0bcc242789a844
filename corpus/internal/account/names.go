package account

// The names are in switches, which unlike maps cost nothing at start-up.

// roleByName knows the names that clients and providers give special folders,
// as fold leaves them and with spaces for hyphens.
func roleByName(name string) Role {
	switch name {
	case "inbox", "posteingang", "boîte de réception", "bandeja de entrada", "recibidos", "posta in arrivo",
		"caixa de entrada", "postvak in", "inkorg", "inkorgen", "indbakke", "innboks", "saapuneet", "postilaatikko",
		"odebrane", "doručená pošta", "beérkező levelek", "gelen kutusu", "входящие", "вхідні", "收件箱", "收件匣",
		"受信トレイ", "받은편지함", "doručené", "prijaté", "skrzynka odbiorcza", "mesaje primite", "a receber", "entrada",
		"safata d'entrada", "входящи", "εισερχόμενα", "דואר נכנס", "البريد الوارد", "علبة الوارد", "صندوق ورودی",
		"इनबॉक्स", "กล่องจดหมาย", "กล่องขาเข้า", "hộp thư đến", "kotak masuk", "peti masuk", "받은 편지함":
		return Inbox
	case "ham", "not spam", "notspam", "non spam", "nonspam", "no spam", "nospam", "not junk", "notjunk",
		"non junk", "nonjunk", "false positive", "false positives", "kein spam":
		return NotJunk
	case "junk", "spam", "junk mail", "junkmail", "junk email", "junk e mail", "bulk", "bulk mail", "spam mail",
		"caughtspam", "probably spam", "spambox", "spamverdacht", "unerwünscht", "indésirables",
		"courrier indésirable", "éléments indésirables", "pourriel", "pourriels", "correo no deseado", "no deseado",
		"correo basura", "posta indesiderata", "indesiderata", "lixo eletrônico", "lixo eletrónico",
		"lixo electrónico", "ongewenst", "ongewenste e mail", "ongewenste mail", "reclame", "skräppost", "uønsket",
		"uønsket mail", "uønsket post", "uønsket e post", "søppelpost", "roskaposti", "niechciane",
		"wiadomości śmieci", "nevyžádaná pošta", "nevyžiadaná pošta", "levélszemét", "gereksiz", "gereksiz e posta",
		"istenmeyen", "önemsiz", "ανεπιθύμητα", "ανεπιθύμητη αλληλογραφία", "спам", "нежелательная почта",
		"небажана пошта", "небажане", "垃圾邮件", "垃圾郵件", "迷惑メール", "스팸", "스팸함", "스팸편지함", "정크 메일", "ספאם", "דואר זבל",
		"الرسائل غير المرغوب فيها", "thư rác", "จดหมายขยะ", "स्पैम", "junk e mails", "unerwünschte e mail",
		"indésirable", "courriers indésirables", "correu brossa", "e mail de lixo", "ongewenste berichten", "skräp",
		"uønsket e mail", "ruslpóstur", "rämpspost", "mēstules", "šlamštas", "nevyžádaná", "nevyžádané",
		"nevyžiadaná", "kéretlen", "e mail nedorit", "mesaje nesolicitate", "neželjena pošta", "bezvrijedna pošta",
		"neželena pošta", "istenmeyen e posta", "istenmeyen posta", "önemsiz e posta", "нежелана поща",
		"непожељна пошта", "الرسائل العشوائية", "البريد العشوائي", "البريد الإلكتروني غير الهام", "هرزنامه", "สแปม",
		"อีเมลขยะ", "email sampah", "e mel remeh", "垃圾電郵", "垃圾信件", "垃圾信件匣", "垃圾箱", "迷惑メールフォルダ", "스팸메일함", "스팸 메일함":
		return Junk
	case "trash", "bin", "deleted", "deleted items", "deleted messages", "wastebasket", "expunged", "papierkorb",
		"gelöscht", "gelöschte elemente", "gelöschte objekte", "corbeille", "éléments supprimés", "papelera",
		"elementos eliminados", "cestino", "posta eliminata", "lixeira", "lixo", "itens excluídos",
		"itens eliminados", "prullenbak", "prullenmand", "verwijderde items", "papperskorg", "papperskorgen",
		"borttaget", "papirkurv", "slettet post", "slettede elementer", "roskakori", "poistetut", "kosz",
		"elementy usunięte", "koš", "kôš", "odstraněná pošta", "kuka", "törölt elemek", "çöp kutusu",
		"silinmiş öğeler", "coș de gunoi", "κάδος απορριμμάτων", "корзина", "удаленные", "удалённые", "кошик",
		"смітник", "видалені", "已删除", "已删除邮件", "废纸篓", "垃圾桶", "刪除的郵件", "ゴミ箱", "ごみ箱", "削除済みアイテム", "휴지통", "지운 편지함",
		"אשפה", "المهملات", "thùng rác", "sampah", "ถังขยะ", "elementi eliminati", "messaggi eliminati", "eliminati",
		"borttagna objekt", "borttagna meddelanden", "elementos borrados", "eliminados", "paperera",
		"elements suprimits", "itens apagados", "caixote do lixo", "reciclagem", "messages supprimés",
		"gelöschte nachrichten", "verwijderde berichten", "slettede beskeder", "slettet", "papirkurven", "rusl",
		"prügikast", "kustutatud", "miskaste", "šiukšliadėžė", "šiukšlinė", "usunięte", "usunięte wiadomości",
		"odstraněné položky", "odstránené položky", "vymazané správy", "törölt", "articole șterse",
		"elemente șterse", "coş de gunoi", "smeće", "otpad", "smetnjak", "izbrisane stavke", "izbrisano", "çöp",
		"silinmiş", "κάδος", "απορρίμματα", "διαγραμμένα", "кошче", "изтрити", "отпад", "פריטים שנמחקו",
		"العناصر المحذوفة", "سلة المهملات", "موارد حذف شده", "حذف\u200cشده\u200cها", "ट्रैश", "รายการที่ลบ",
		"รายการที่ถูกลบ", "mục đã xóa", "item terhapus", "item dihapus", "pesan terhapus", "item dipadam", "已刪除項目",
		"已刪除郵件", "已删除项目", "已刪除", "回收站", "垃圾筒", "削除済み", "지운편지함":
		return Trash
	case "drafts", "draft", "templates", "postponed", "postponed msgs", "entwürfe", "entwurf", "vorlagen",
		"brouillons", "brouillon", "borradores", "borrador", "bozze", "rascunhos", "concepten", "utkast", "kladder",
		"luonnokset", "robocze", "wersje robocze", "kopie robocze", "koncepty", "piszkozatok", "taslaklar", "ciorne",
		"πρόχειρα", "черновики", "чернетки", "草稿", "草稿箱", "下書き", "임시보관함", "임시 보관함", "טיוטות", "المسودات", "thư nháp",
		"draf", "esborranys", "kladde", "kladd", "drög", "mustandid", "melnraksti", "juodraščiai", "szkice",
		"rozepsané", "vázlatok", "mesaje nefinalizate", "schițe", "skice", "nacrti", "osnutki", "taslak", "чернови",
		"нацрти", "مسودات", "پیش\u200cنویس\u200cها", "ड्राफ़्ट", "ร่างจดหมาย", "ฉบับร่าง", "แบบร่าง", "bản nháp",
		"bản thảo", "konsep", "草稿匣", "草稿夹":
		return Drafts
	case "sent", "sent mail", "sentmail", "sent items", "sent messages", "outbox", "unsent messages", "gesendet",
		"gesendete elemente", "gesendete objekte", "postausgang", "envoyés", "envoyé", "messages envoyés",
		"éléments envoyés", "boîte d'envoi", "enviados", "enviado", "enviadas", "elementos enviados",
		"bandeja de salida", "inviata", "inviati", "posta inviata", "posta in uscita", "itens enviados",
		"e mails enviados", "verzonden", "verzonden items", "verzonden berichten", "skickat", "skickade", "sendt",
		"sendt post", "sendte elementer", "lähetetyt", "wysłane", "elementy wysłane", "odeslané", "odeslaná pošta",
		"odoslané", "elküldött levelek", "elküldött elemek", "gönderilmiş postalar", "gönderilmiş öğeler", "trimise",
		"απεσταλμένα", "отправленные", "исходящие", "надіслані", "відправлені", "вихідні", "已发送", "已发送邮件", "已发邮件",
		"寄件備份", "送信済み", "送信済みメール", "送信済みアイテム", "送信済みトレイ", "보낸편지함", "보낸 편지함", "דואר יוצא", "البريد المرسل", "đã gửi",
		"terkirim", "gesendete", "gesendete nachrichten", "elementi inviati", "messaggi inviati", "inviato",
		"correio enviado", "mensagens enviadas", "mensajes enviados", "caixa de saída", "enviats",
		"elements enviats", "postvak uit", "skickade objekt", "skickade meddelanden", "skickade mail", "utkorg",
		"sendte", "sendte mails", "sendt e post", "udbakke", "utboks", "lähetetyt viestit", "lähtevät", "saadetud",
		"saadetud kirjad", "nosūtītie", "išsiųsti", "išsiųstieji", "odesláno", "odoslaná pošta", "elküldött",
		"elküldve", "elküldött üzenetek", "mesaje trimise", "elemente trimise", "poslano", "poslane stavke",
		"poslato", "gönderilenler", "gönderilen", "gönderildi", "gönderilmiş", "giden kutusu", "σταλμένα",
		"σταλθέντα", "изпратени", "изпратена поща", "послато", "отправлено", "надіслано", "נשלח", "נשלחו",
		"פריטים שנשלחו", "المرسلة", "العناصر المرسلة", "موارد ارسال شده", "भेजे गए", "ส่งแล้ว", "จดหมายที่ส่งแล้ว",
		"รายการที่ถูกส่ง", "thư đã gửi", "mục đã gửi", "email terkirim", "item terkirim", "dihantar", "已发送项目",
		"已发信息", "发件箱", "已傳送", "已寄出", "寄件匣", "寄件箱", "送信トレイ", "보낸메일함":
		return Sent
	}
	return Ordinary
}

// isUnreadLabel knows Gmail's translations of "Unread", as fold leaves them.
func isUnreadLabel(name string) bool {
	switch name {
	case "unread", "ungelesen", "non lus", "non lu", "no leídos", "no leído", "da leggere", "non letti",
		"não lidas", "não lida", "não lido", "ongelezen", "oläst", "olästa", "ulæst", "ulæste", "ulest", "uleste",
		"lukematon", "lukemattomat", "nieprzeczytane", "nepřečtené", "olvasatlan", "okunmamiş", "okunmadi",
		"непрочитанные", "непрочитанное", "непрочитані", "未读", "未讀", "未読", "읽지않음", "읽지 않음", "ongelezen berichten",
		"no llegits", "non letto", "nepřečteno", "neprečítané", "necitite", "nepročitano", "neprebrano",
		"непрочетени", "μη αναγνωσμένα", "לא נקרא", "غير مقروءة", "ยังไม่อ่าน", "ยังไม่ได้อ่าน", "chưa đọc",
		"belum dibaca":
		return true
	}
	return false
}
