# Anderson's section 6.2 with classes that lie further apart than in hard.
extends: hard
dataset: {difficulty: medium}
