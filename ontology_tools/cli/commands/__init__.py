"""One module for each command or small family. Each registers itself with `app`, and imports little."""
