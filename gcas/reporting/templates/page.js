// What every page does: copy a command, and tell when a figure or table is wider than the screen.

for (const code of document.querySelectorAll(".command code")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy", title: "Copy this command" });
  button.onclick = () => {
    // Not navigator.clipboard, which a page served over plain HTTP lacks.
    getSelection().selectAllChildren(code);
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
  button.onblur = () => (button.textContent = "Copy");
  code.before(button);
}

for (const box of document.querySelectorAll(".scrolling")) {
  const hint = Object.assign(document.createElement("div"), { className: "quiet", textContent: "Scroll sideways to see it all." });
  box.before(hint);
  new ResizeObserver(() => {
    hint.hidden = box.scrollWidth <= box.clientWidth + 1;
    box.tabIndex = hint.hidden ? -1 : 0;
  }).observe(box);
}
