"""Vowel-consonant-vowel words, synthetic or recorded, with the facts that formant priors need."""
