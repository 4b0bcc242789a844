package tokenize

var XS = map[string]float64{}

func X(name string, def float64) float64 {
	if len(XS) == 0 {
		return def
	}
	if v, ok := XS[name]; ok {
		return v
	}
	return def
}
