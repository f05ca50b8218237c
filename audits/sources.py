"""The two publications under audit."""

from physaudit.review.claims import Source

COMMENT = Source(
    "Hillar and Sommer's Comment",
    "C. Hillar and F. Sommer, *Comment on the article “Distilling free-form natural laws from "
    "experimental data”*.",
    "Its subject is M. Schmidt and H. Lipson, *Science*, 2009. Neither that article nor its "
    "supplement was at hand, so this review checks the Comment's rendering of them, and no verdict "
    "here is about the program that Schmidt and Lipson ran. They dispute the rendering: their "
    "reply of 24 July 2009, of which only the opening was available, says that the flat fitness "
    "comes from letting every variable depend on all the others. The recordings are theirs.",
)

TUTORIAL = Source(
    "the mathspp tutorial",
    "*Deducing physics formulas with genetic algorithms*, mathspp.com, March 2024, "
    "<https://mathspp.com/blog/deducing-physics-formulas-with-genetic-algorithms>.",
    "It is an introduction for learners and claims no more. Its algorithm is checked through "
    "an independent implementation of its rules.",
)
