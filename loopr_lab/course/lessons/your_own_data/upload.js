// Sends a file to the kernel in pieces, each once the last has arrived.
const PIECE = 4 * 1024 * 1024;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = document.createElement("button");
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.style.width = "auto";
  button.textContent = model.get("label");
  el.append(input, button);

  let file;
  async function send(start) {
    const piece = { name: file.name, size: file.size, start };
    model.send(piece, undefined, [await file.slice(start, start + PIECE).arrayBuffer()]);
  }
  button.onclick = () => input.click();
  input.onchange = () => {
    file = input.files[0];
    input.value = ""; // so that a corrected file of the same name counts as a change
    if (file) send(0);
  };
  model.on("msg:custom", ({ name, received }) => file?.name === name && send(received));
}

export default { render };
