// Play by mouse or keyboard. A click plays a card only if that card is all of its move. Otherwise
// it lifts the card, another puts it back, and only a button completes the move.

const PANEL = `<div class="main">${STAGE}
  <aside>
    <div class="tools">
      <button data-do="hint">Hint</button>
      <button data-do="rules" aria-expanded="false">Rules</button>
      <button data-do="cancel">Cancel</button>
      <button data-do="new" class="confirms">New game</button>
    </div>
    <div class="prompt" role="status"></div>
    <div class="moves"></div>
    <div class="notice" role="status"></div>
    <div class="hint" role="status"></div>
    <div class="log">
      <div class="earlier" tabindex="0" aria-label="Earlier moves"></div>
      <div class="recent" aria-label="Your last move, and all since"></div>
    </div>
  </aside>${SEATS}</div>`;
const MOST_CARD_BUTTONS = 6;
const SLOW_MS = 5000;
const SLOW = "The kernel has not answered yet. It may be compiling, running another cell, or gone.";
const GONE = "The kernel is gone, and this game with it. Run the cell again to play.";
const GO_ON = { name: "Let the others move" };
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// Widgets are told only of a restart. JupyterLab's kernel also tells of a crash and a shutdown.
function watchKernel(model, onGone) {
  const kernel = model.widget_manager?.kernel;
  const onStatus = (_, status) => ["autorestarting", "dead"].includes(status) && onGone();
  model.on("comm_live_update", onGone);
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(onGone);
  return () => {
    kernel?.statusChanged?.disconnect(onStatus);
    kernel?.disposed?.disconnect(onGone);
  };
}

// For each name, the first of the cards that has it and is not yet taken: a hand may hold twins.
function cardsNamed(names, cards) {
  const found = [];
  for (const name of names) {
    found.push(cards.find((card) => card.ariaLabel === name && !found.includes(card)));
  }
  return found;
}

function render({ model, el }) {
  const { root, find } = mountTable(el, "live", PANEL);
  const cards = () => [...find(".hand").children];
  const isDoubleClick = doubleClickFilter(root);
  const rules = find(".stage").appendChild(element("div", "rules"));
  let shown = {};
  let lifted = []; // the cards that are set aside, and those that are only picked so far
  let aside = [];
  let hintStep = null;
  let waiting = null;
  const earlyClicks = [];
  Object.assign(rules, { innerHTML: model.get("_rules"), hidden: true, tabIndex: 0 });

  const isHalfMade = () => shown.began < shown.step;
  const picked = () => lifted.filter((card) => !aside.includes(card));
  const uses = (move, card) => move.cards.includes(card.ariaLabel);
  const movesWith = (some) => shown.moves.filter((move) => some.every((card) => uses(move, card)));
  const tell = (words) => (find(".notice").textContent = words);

  function send(message) {
    root.ariaBusy = true;
    waiting = setTimeout(() => tell(SLOW), SLOW_MS);
    model.send({ ...message, step: shown.step });
  }

  function nextStep() {
    const [move, ...others] = movesWith(picked());
    const back = "Click a lifted card to put it back.";
    if (!picked().length) return aside.length ? back : "";
    if (!move.legal) return `${shown.forbidden[picked()[0].ariaLabel]} ${back}`.trim();
    if (others.length) return `Pick more cards, or press a button. ${back}`;
    return `Press the button to ${move.name}${move.meaning && ` (${move.meaning})`}. ${back}`;
  }

  function offerMoves() {
    const picking = picked().length > 0;
    const cardless = shown.moves.filter((move) => !move.cards.length);
    const fitting = movesWith(picked()).filter((move) => move.cards.length && (move.legal || picking));
    const listed = picking || fitting.length <= MOST_CARD_BUTTONS ? fitting : [];
    const moves = shown.moves.length || shown.done ? [...cardless, ...listed] : [GO_ON];
    placeMoves(find(".moves"), moves, isHalfMade());
    for (const button of find(".moves").children) {
      const only = picking && fitting.length === 1 && button.dataset.move === fitting[0].name;
      button.classList.toggle("next", only);
    }
    find("[data-do=cancel]").ariaDisabled = !lifted.length && !isHalfMade();
    for (const card of cards()) {
      card.ariaPressed = lifted.includes(card);
      card.classList.toggle("lit", fitting.some((move) => move.legal && uses(move, card)));
    }
    tell(nextStep());
  }

  function putBack(card) {
    lifted = lifted.filter((other) => other !== card);
    if (aside.includes(card)) send({ put_back: shown.aside[aside.indexOf(card)].step });
    else offerMoves();
  }

  function pick(card) {
    const [move, ...others] = movesWith([card]);
    if (!move) return tell(shown.forbidden[card.ariaLabel] || "That card can't be played now.");
    if (!others.length && move.cards.length === 1 && !move.confirms) {
      lifted = [...aside, card, ...picked()];
      return send({ move: move.name });
    }
    const partners = picked().filter((other) => other.ariaLabel !== card.ariaLabel);
    lifted = [...aside, ...(movesWith([...partners, card]).length ? partners : []), card];
    offerMoves();
  }

  function cancel() {
    lifted = [];
    if (isHalfMade()) send({ cancel: true });
    else keepingFocus(root, offerMoves);
  }

  function press(click) {
    if (waiting) return earlyClicks.push(click);
    const { button } = click;
    if (!isEnabled(button) || isDoubleClick(click)) return;
    const { card, move, do: command } = button.dataset;
    if (card) return lifted.includes(button) ? putBack(button) : pick(button);
    if (command === "cancel") return cancel();
    if (move) lifted = aside;
    send(move ? { move } : { [command]: true });
  }

  function showRules(open) {
    rules.hidden = !open;
    find(".hand").inert = find(".moves").inert = open;
    find("[data-do=rules]").ariaExpanded = open;
    (open ? rules : find("[data-do=rules]")).focus({ preventScroll: true });
  }

  function drawHand(sameMove) {
    const names = shown.aside.map(({ card }) => card);
    const fresh = cardsNamed(shown.new, cards());
    lifted = sameMove ? lifted.filter((card) => card.isConnected) : [];
    aside = cardsNamed(names, [...lifted, ...cards()]);
    lifted = [...aside, ...(movesWith(picked()).length ? picked() : [])];
    for (const card of cards()) {
      card.classList.toggle("new", fresh.includes(card));
      card.ariaDisabled = shown.done;
    }
  }

  function drawPanel() {
    const { prompt, notice, hint, earlier, recent, moves, done, began, step } = shown;
    const lines = (log) => log.map((line) => element("div", "", line));
    if (hint) hintStep = step;
    if (hint || hintStep < began || hintStep > step) find(".hint").textContent = hint;
    find(".prompt").textContent = prompt;
    find(".earlier").replaceChildren(...lines(earlier).reverse());
    find(".recent").replaceChildren(...lines(recent));
    find("[data-do=hint]").ariaDisabled = !moves.length;
    find("[data-do=cancel]").hidden = done;
    find("[data-do=new]").hidden = !done;
    offerMoves();
    if (notice) tell(notice);
  }

  function draw() {
    const sameMove = shown.began === model.get("_shown").began;
    shown = model.get("_shown");
    clearTimeout(waiting);
    waiting = root.ariaBusy = null;
    root.dataset.step = shown.step;
    root.classList.toggle("over", shown.done);
    find(".picture").innerHTML = shown.svg;
    drawFrame(find, shown.frame, shown.parts, "button");
    drawHand(sameMove);
    drawPanel();
    // Clicks that came before the answer count only within the move that they were meant for.
    for (const click of earlyClicks.splice(0)) if (sameMove && isHalfMade()) press(click);
  }

  function kernelGone() {
    clearTimeout(waiting);
    root.ariaBusy = null;
    root.classList.add("gone");
    find(".prompt").textContent = GONE;
    tell("");
    for (const button of root.querySelectorAll("button:not([data-do=rules])")) button.ariaDisabled = true;
  }

  root.addEventListener("click", ({ target, x, y, detail, timeStamp }) => {
    const click = { button: target.closest("button"), x, y, count: detail, time: timeStamp };
    if (!click.button) return;
    if (click.button.dataset.do !== "rules") press(click);
    else if (!isDoubleClick(click)) showRules(rules.hidden);
  });
  root.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      if (!rules.hidden) showRules(false);
      else if (!waiting && isEnabled(find("[data-do=cancel]"))) cancel();
    } else if (event.key === "Tab" && !rules.hidden) {
      (event.target === rules ? find("[data-do=rules]") : rules).focus();
      event.preventDefault();
    } else if (ARROWS[event.key] && !event.target.matches(".rules, .earlier")) {
      const stops = [...root.querySelectorAll(".card, .moves button")];
      const at = stops.indexOf(event.target);
      stops.at(at < 0 ? 0 : (at + ARROWS[event.key]) % stops.length)?.focus();
      event.preventDefault();
    }
  });
  model.on("change:_shown", () => keepingFocus(root, draw));
  draw();
  return watchKernel(model, kernelGone);
}

export default { render };
