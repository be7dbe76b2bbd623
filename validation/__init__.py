"""Pure statistics: arrays in, typed estimates out."""
