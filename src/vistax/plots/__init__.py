"""From tables to plots, and the style that all plots share. Each study has plots of its own."""
