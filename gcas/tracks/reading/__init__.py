"""From a file as people have it to a Track."""
