// One frame of a table, for `play.js` and `replay.js`. Only the pictures and the rules, which are
// escaped where they are made, are set as markup; all other text is set as text.

const STAGE = `<div class="stage"><div class="picture"></div><div class="hand"></div></div>`;
const SEATS = `<ul class="seats"></ul>`;
const LEGIBLE_WIDTH = 600; // below it, the picture is cut down to its middle

function element(tag, className, words = "") {
  return Object.assign(document.createElement(tag), { className, textContent: words });
}

function mountTable(parent, className, markup) {
  const root = parent.appendChild(element("div", `card-envs ${className}`));
  const find = (selector) => root.querySelector(selector);
  root.innerHTML = markup;
  root.tabIndex = 0;
  // JupyterLab takes the keys unless the very element that has the focus is marked.
  root.addEventListener("focusin", ({ target }) => (target.dataset.lmSuppressShortcuts = "true"));
  new ResizeObserver(([{ contentRect }]) => requestAnimationFrame(() =>
    root.classList.toggle("compact", contentRect.width < LEGIBLE_WIDTH))).observe(find(".stage"));
  return { root, find };
}

function cardElement({ card, name, face, box: [x, y, width, height], lit }, tag) {
  const made = element(tag, lit ? "card lit" : "card");
  made.dataset.card = card;
  made.setAttribute("aria-label", name);
  if (tag !== "button") made.setAttribute("role", "img");
  made.style.cssText = `--x: ${x}; --y: ${y}; --width: ${width}`;
  made.innerHTML = `<svg viewBox="0 0 ${width} ${height}"><use href="#${face}"/></svg>`;
  return made;
}

function seatElement({ name, note, status, flags, cards }) {
  const row = element("li", status ? "lit" : "");
  row.append(element("strong", "", name), " ", element("span", "quiet", note));
  for (const flag of [status, ...flags].filter(Boolean)) row.append(" ", element("em", "", flag));
  const faces = row.appendChild(element("div", ""));
  for (const card of cards) faces.append(element("span", /[♦♥]/.test(card) ? "red" : "", card), " ");
  return row;
}

function drawFrame(find, frame, parts, cardTag) {
  find(".frame").innerHTML = frame.stamps.map((number) => parts[number]).join("");
  find(".picture svg").setAttribute("aria-label", frame.words);
  const hand = frame.hand.map((number) => parts[number]);
  if (find(".hand").drawn !== JSON.stringify(hand)) { // else its cards keep their focus and state
    find(".hand").drawn = JSON.stringify(hand);
    find(".hand").replaceChildren(...hand.map((card) => cardElement(card, cardTag)));
  }
  find(".seats").replaceChildren(...frame.seats.map((number) => seatElement(parts[number])));
}
