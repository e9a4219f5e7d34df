"""The colours of all figures."""

# Okabe and Ito's palette for colour-blind readers, without the yellow, which is lost on white.
BLUE, VERMILION, GREEN, SKY = "#0072B2", "#D55E00", "#009E73", "#56B4E9"
PALETTE = BLUE, VERMILION, GREEN, "#E69F00", "#CC79A7", SKY, "#000000"
INK, GREY, RULE, WASH = "#1c2530", "#5f6b78", "#d5dae0", "#f2f5f8"
PALE = "#b4bcc6"
