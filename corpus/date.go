package corpus

import (
	"strconv"
	"strings"
	"time"
)

// parseDate reads a date as mailers write it, or returns the zero time. It
// knows each word by its shape, since mailers put them in any order.
func parseDate(s string) time.Time {
	if t, err := time.Parse(time.RFC3339, strings.TrimSpace(s)); err == nil {
		return t
	}
	s, _, _ = strings.Cut(strings.ToLower(s), "(")
	const minute, hour = 60, 3600 // in seconds, as offset is
	var (
		year, day, offset int
		month             time.Month
		clock             time.Time
	)
	for word := range strings.FieldsSeq(strings.ReplaceAll(s, ",", " ")) {
		n, err := strconv.Atoi(word)
		switch {
		case err == nil && (word[0] == '+' || word[0] == '-'):
			offset = n/100*hour + n%100*minute
		case err == nil && day == 0 && len(word) <= 2:
			day = n
		case err == nil && year == 0:
			year = fullYear(n)
		case strings.Contains(word, ":"):
			if t, err := time.Parse("15:4:5", word); err == nil {
				clock = t
			} else if t, err := time.Parse("15:4", word); err == nil {
				clock = t
			}
		case word == "pm" && clock.Hour() < 12:
			offset -= 12 * hour
		case zoneHours[word] != 0:
			offset += zoneHours[word] * hour
		case month == 0 && len(word) >= 3:
			if t, err := time.Parse("Jan", word[:3]); err == nil {
				month = t.Month()
			}
		}
	}
	if year == 0 || year > 9999 || month == 0 || day == 0 || day > 31 {
		return time.Time{}
	}
	return time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second()-offset, 0, time.UTC)
}

// fullYear widens a year of two or three digits as RFC 5322 says.
func fullYear(n int) int {
	switch {
	case n < 50:
		return n + 2000
	case n < 1000:
		return n + 1900
	}
	return n
}

// zoneHours has the offsets of the zones that RFC 5322 names.
var zoneHours = map[string]int{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
