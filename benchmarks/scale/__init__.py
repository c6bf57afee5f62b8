"""How the product behaves as jobs grow, over a long run, and past its limits. Linux only."""
