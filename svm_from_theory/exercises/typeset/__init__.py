"""One description of a page, written as text, HTML, Markdown, LaTeX or Typst."""
