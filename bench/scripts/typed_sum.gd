# The sum of term_by_term.gd, typed out in full in a file of 2.7 MB: read, differentiated and evaluated once.
include("typed_terms.gd")
