"""Cloud billing exports: from the files that providers deliver to lines with their charges."""
