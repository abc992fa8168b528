"""`auto`: many views of a sound, a judge for each, and a vote weighted by validation. See docs/auto.md."""
