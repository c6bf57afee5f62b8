"""Real jobs for any model to do with Permitwork, judged by the final state and the true answer."""
