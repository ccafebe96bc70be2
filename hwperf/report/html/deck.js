// Shows one slide at a time. The address ends in its number, so that a reload stays on it.
const slides = [...document.querySelectorAll(".slide")];
const moves = {
  ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, Enter: 1, End: Infinity,
  ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Backspace: -1, Home: -Infinity,
};
let current = 0;

function show(index) {
  current = Math.max(0, Math.min(slides.length - 1, index));
  slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
  history.replaceState(null, "", "#" + (current + 1));
}

function showAddressed() {
  show((parseInt(location.hash.slice(1)) || 1) - 1);
}

// Fonts differ among computers, so each slide's type is sized here: the largest that fits.
function sizeType(body) {
  for (let percent = body.querySelector("figure") ? 100 : 124; percent >= 30; percent -= 4) {
    body.style.fontSize = percent + "%";
    if (body.scrollHeight <= body.clientHeight && body.scrollWidth <= body.clientWidth) return;
  }
}

function fillWindow() {
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
}

addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "f") document.documentElement.requestFullscreen();
  if (event.key in moves) {
    event.preventDefault();
    show(current + moves[event.key]);
  }
});
addEventListener("click", (event) => {
  if (getSelection().isCollapsed) show(current + (event.clientX < innerWidth / 4 ? -1 : 1));
});
addEventListener("resize", fillWindow);
addEventListener("hashchange", showAddressed);
document.querySelectorAll(".body").forEach(sizeType);
document.body.classList.add("presenting");
fillWindow();
showAddressed();
