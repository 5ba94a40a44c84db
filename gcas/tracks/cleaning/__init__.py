"""From a Track to a CleanTrack. Every verdict on a row rests on that row and earlier ones alone."""
