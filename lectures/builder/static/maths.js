// Typeset the TeX that Sphinx left in the page. A formula that KaTeX refuses is shown in red.
document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll(".math")) {
    const options = { displayMode: element.tagName === "DIV" };
    try {
      katex.render(element.textContent, element, options);
    } catch (error) {
      element.classList.add("math-error");
      element.title = error.message;
    }
  }
});
