"""Pages for print: the Typst templates, and where each block goes."""
