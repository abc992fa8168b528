"""Models in the field: fitting, saving and loading them, classifying clips and scanning long recordings."""
