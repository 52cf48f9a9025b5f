// Typeset the TeX that Sphinx left in the page. A formula that KaTeX refuses is shown in red.
document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll(".math")) {
    const options = { displayMode: element.tagName === "DIV" };
    // A line may break after a formula, so its full stop or comma goes inside it.
    const next = element.nextSibling;
    const stop = next?.nodeType === Node.TEXT_NODE && next.data.match(/^[.,;:?]/);
    if (stop) next.data = next.data.slice(1);
    try {
      katex.render(element.textContent + (stop ? `\\text{${stop[0]}}` : ""), element, options);
    } catch (error) {
      element.classList.add("math-error");
      element.title = error.message;
    }
  }
});
