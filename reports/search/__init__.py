"""Find speech, notes, reasoning and rationales across all matches."""
