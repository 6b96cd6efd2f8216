// Picking an option opens the outputs from that prediction to the next one.
// A cell with the tag `prediction` asks several things, so one pick there opens nothing.
const ASKS = ".prediction";

function openAnsweredOutputs() {
  let answered = false;
  let previous = null;
  for (const part of document.querySelectorAll(`${ASKS}, details.result`)) {
    if (part.matches(ASKS)) {
      answered = part.matches(".picked") && (answered || !previous?.matches(ASKS));
    } else if (answered) {
      part.open = true;
    }
    previous = part;
  }
}

document.addEventListener("click", ({ target }) => {
  const prediction = target.closest("summary")?.closest(`.cell:not(.tag_prediction) ${ASKS}`);
  if (prediction) {
    prediction.classList.add("picked");
    openAnsweredOutputs();
  }
});
