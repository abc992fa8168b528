# Anderson's section 6.2 with classes that lie far apart.
extends: hard
dataset: {difficulty: easy}
