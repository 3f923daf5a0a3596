"""What counting shows about a corpus."""
