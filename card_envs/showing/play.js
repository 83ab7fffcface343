// Play by clicking. A card that only one move uses is played at once; otherwise clicks narrow the
// moves down. Only the picture, which is escaped where it is made, is set as markup.

const FRAME = `
  <div class="main">
    <div class="picture"></div>
    <div class="bar moves"></div>
    <div class="notice" role="status"></div>
  </div>
  <aside>
    <button class="hint">Hint</button>
    <div class="log"></div>
  </aside>`;

function element(tag, words) {
  return Object.assign(document.createElement(tag), { textContent: words });
}

function render({ model, el }) {
  const root = el.appendChild(document.createElement("div"));
  const find = (selector) => root.querySelector(selector);
  const shown = () => model.get("_shown");
  // With the step, the second click of a double click is not taken for the next decision.
  const send = (message) => model.send({ ...message, step: shown().step });
  let picked = [];
  root.className = "card-envs live";
  root.innerHTML = FRAME;

  const movesWith = (cards) => shown().moves.filter((m) => cards.every((c) => m.cards.includes(c)));

  function button({ name, meaning }) {
    const made = element("button", name);
    if (meaning) made.append(element("small", meaning));
    made.dataset.move = name;
    made.onclick = () => send({ move: name });
    return made;
  }

  function offerMoves() {
    const moves = movesWith(picked);
    const crowded = !picked.length && moves.filter((move) => move.cards.length).length > 6;
    find(".moves").replaceChildren(...moves.filter((m) => !crowded || !m.cards.length).map(button));
    for (const card of root.querySelectorAll("[data-card]")) {
      card.classList.toggle("picked", picked.includes(card.dataset.card));
    }
  }

  function pick(card) {
    if (picked.includes(card)) {
      picked = picked.filter((other) => other !== card);
      return offerMoves();
    }
    picked = movesWith([...picked, card]).length ? [...picked, card] : [card];
    const moves = movesWith(picked);
    if (moves.length <= 1) {
      send(moves.length ? { move: moves[0].name } : { card });
      picked = [];
    }
    offerMoves();
  }

  function draw() {
    const { svg, log, notice, moves, step } = shown();
    picked = [];
    root.dataset.step = step;
    find(".picture").innerHTML = svg;
    find(".picture title").remove(); // it would pop up over every card
    find(".log").replaceChildren(...log.map((line) => element("div", line)).reverse());
    find(".notice").textContent = notice;
    find(".hint").disabled = !moves.length;
    offerMoves();
  }

  find(".picture").onclick = ({ target }) => target.dataset.card && pick(target.dataset.card);
  find(".hint").onclick = () => send({ hint: true });
  model.on("change:_shown", draw);
  draw();
}

export default { render };
