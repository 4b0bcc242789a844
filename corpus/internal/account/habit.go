package account

// The habits of an account's user show in the journal. They say how far the place of
// a message that has not moved can be believed.
type habits struct {
	looks uint32

	// Messages that chaff called spam in their stamps, by where they arrived.
	filed, unfiled int

	// Messages that chaff judged and that arrived outside junk, by what became of them.
	readAndKept, deleted int
}

// minShown is how many messages, and how many looks, it takes to show a habit.
const minShown = 5

// habitsOf returns those that show in a journal and in the look that it has located.
func habitsOf(j *Journal, seen []*Sighting) habits {
	h := habits{looks: j.Looks}
	for _, s := range seen {
		if s.Lies == Kept && !s.Unread && s.Said != Unjudged {
			h.readAndKept++
		}
	}
	for _, e := range j.entries {
		h.count(e)
	}
	return h
}

// LeavesSpam reports whether no rule seems to put what chaff calls spam in the junk folder.
func (j *Journal) LeavesSpam(seen []*Sighting) bool {
	j.locate(seen)
	h := habitsOf(j, seen)
	return h.leavesSpam()
}

func (h *habits) count(e *Entry) {
	side, now := e.Side, e.sides
	if side == Nowhere {
		side = now
	}
	switch arrivedInJunk := (side == Junked) != e.Moved; {
	case e.Said == Spam && e.Acted && arrivedInJunk:
		h.filed++
	case e.Said == Spam && e.Acted:
		h.unfiled++
	case e.Said != Unjudged && side == Kept && now == Nowhere:
		h.deleted++
	}
}

// filesSpam reports whether a rule puts what chaff calls spam in the junk folder, so
// that spam outside it has been taken out.
func (h *habits) filesSpam() bool { return h.filed >= minShown && !h.leavesSpam() }

// leavesSpam reports whether there is no such rule.
func (h *habits) leavesSpam() bool { return h.unfiled >= minShown && h.unfiled > h.filed }

// keepsLittle reports whether the user deletes most of what they read. The model then
// never meets the wanted mail that looks like spam, and learning its own verdicts
// would only move the boundary towards that. Mail that is deleted between two looks
// leaves no trace, but spam piling up with no ham beside it does.
func (h *habits) keepsLittle() bool {
	const deletedForEachKept, filedForEachDeleted = 2, 4
	return h.looks >= minShown && h.deleted+h.filed/filedForEachDeleted >= deletedForEachKept*h.readAndKept+minShown
}
