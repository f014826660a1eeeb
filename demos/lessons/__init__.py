"""Each lesson is a script, which computes and checks, and a Markdown file of its prose."""
